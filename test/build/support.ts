import { BEFORE, BUGGY, FIXED, finding, Scenario } from '../support/scenario.ts';

export const HALVE = ['build', 'Make half() halve'];
export const PLAN = ['build', '--plan', 'PLAN.md'];

export const GOOD = { write: { 'half.js': FIXED } };
export const BAD = { write: { 'half.js': BUGGY } };
export const THIRDS = finding('half() divides by three, so every result is too small');
export const BLOCKED = { score: 6, raises: [THIRDS] };

/** Green only once `half.js` is right. */
export const CHECK = `node -e "process.exit(+!require('fs').readFileSync('half.js','utf8').includes('/ 2'))"`;

/** A SCRIPTED builder, `maker`, and a SCRIPTED reviewer, `judge`. */
export function building(maker = { build: [GOOD] }, judge = {}, { files = {}, settings = {}, others = {} } = {}) {
  return new Scenario({ 'half.js': BEFORE, ...files }).agents(
    { maker, ...others, judge },
    { builder: 'maker', ...settings },
  );
}

export const TWO_STEPS = '# Plan\n\n- [ ] Halve numbers\n- [ ] Add a greeting\n';
export const GREETING = { write: { 'greet.js': 'export const greet = () => "hello";\n' } };

export function planning(
  maker = { build: [GOOD, GREETING] },
  judge = {},
  { plan = TWO_STEPS, files = {}, ...rest } = {},
) {
  return building(maker, judge, { ...rest, files: { 'PLAN.md': plan, ...files } });
}

export function verdicts(report, step = 0) {
  return report.build.steps[step].rounds.map(({ verdict }) => verdict);
}

export function subjects(box, range = 'HEAD') {
  return box.git('log', '--reverse', '--format=%s', range).split('\n');
}

export function decide(box, decision, ...rest) {
  return box.lapping(['resume', '--decide', decision, ...rest]);
}
