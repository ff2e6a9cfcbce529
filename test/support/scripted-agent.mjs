// A SCRIPTED `command` agent. It plays the script in the JSON file that it is given, and logs every call beside it.
import { execSync } from 'node:child_process';
import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const [scriptFile, name] = process.argv.slice(2);
const script = JSON.parse(readFileSync(scriptFile, 'utf8'));
const input = JSON.parse(readFileSync(process.env.LAPPING_INPUT, 'utf8'));
const log = join(dirname(scriptFile), 'calls.jsonl');
// Another finder may be halfway through its line.
const earlier = (existsSync(log) ? readFileSync(log, 'utf8').split('\n').slice(0, -1) : [])
  .map((line) => JSON.parse(line))
  .filter((call) => call.agent === name && call.role === input.role && call.lens === input.lens);

const read = (file) => file && readFileSync(file, 'utf8');
const seen = { prompt: readFileSync(0, 'utf8'), diff: read(input.diffPath), since: read(input.sinceDiffPath) };
appendFileSync(log, `${JSON.stringify({ agent: name, ...input, ...seen, cwd: process.cwd(), env: process.env })}\n`);

function act({ write = {}, replace = [], sh }) {
  for (const [path, content] of Object.entries(write)) {
    mkdirSync(dirname(path), { recursive: true });
    if (content === null) rmSync(path);
    else writeFileSync(path, content);
  }
  for (const [path, from, to] of replace) writeFileSync(path, readFileSync(path, 'latin1').replace(from, to), 'latin1');
  if (sh) execSync(sh, { stdio: ['ignore', 'ignore', 'inherit'] });
}

const DEFAULTS = {
  review: () => ({ findings: [] }),
  verify: () => ({
    verdicts: input.findings.map(({ id, claim }) => ({
      id,
      verdict: 'confirmed',
      scope: 'in-scope',
      reason: 'scripted',
      ...script.verdicts?.[claim],
    })),
  }),
  refine: () => ({
    fixes: input.findings.map(({ id, claim }) => ({ id, status: 'unchanged', ...script.fixChecks?.[claim] })),
  }),
  criteria: () => ({ criteria: ['It does what was asked', 'It is tested'], ...script.brief }),
  build: () => ({ summary: 'Scripted work', fixed: input.findings.map(({ id }) => id), ...turn.report }),
  test: () => ({ findings: [] }),
  grade: () => ({
    scores: Object.fromEntries(input.axes.map((axis, index) => [axis, turn.scores?.[index] ?? turn.score ?? 9])),
    findings: turn.raises ?? [],
    ...turn.extra,
  }),
  fix() {
    const answer = { fixed: [], declined: [], operations: [] };
    for (const { id, claim, approach, failedCheck } of input.findings) {
      const fix = script.fixes?.[`${claim} (${failedCheck ? 'again' : approach})`] ?? script.fixes?.[claim] ?? {};
      act(fix);
      answer.operations.push(...(fix.operations ?? []));
      if (fix.decline) answer.declined.push({ id, reason: fix.decline });
      else answer.fixed.push(id);
    }
    return answer;
  },
};

// The nth call of a role plays the nth turn; past the last turn it gives the role's default answer.
// A finder's turns are under its lens. With `byRound`, a call that is made again plays the same turn again.
// Under `steps`, each step of a plan has turns of its own, by its title and then by round.
const own = script.steps?.[input.contract?.goal.split('\n')[0]];
const turn =
  (own ?? script)[input.lens ?? input.role]?.[own || script.byRound ? input.round - 1 : earlier.length] ?? {};
act(turn);
if (turn.usage ?? script.usage) writeFileSync(process.env.LAPPING_USAGE, JSON.stringify(turn.usage ?? script.usage));
if (turn.stderr) console.error(turn.stderr);
const answer = turn.findings
  ? { findings: turn.findings }
  : (turn.answer ?? (turn.text === undefined ? DEFAULTS[input.role]?.() : undefined));
process.stdout.write(turn.text ?? JSON.stringify(answer) ?? '');
process.exitCode = turn.exit ?? (answer === undefined && turn.text === undefined ? 1 : 0);
