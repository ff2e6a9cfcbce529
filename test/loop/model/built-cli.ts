import assert from 'node:assert/strict';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Sandbox } from '../../support/sandbox.ts';
import { asArgument } from './user.ts';
import { BASE, CHANGED, USERS_FILE } from './world.mjs';

const AGENT = fileURLToPath(new URL('agent.mjs', import.meta.url));
const EXIT_CODES = { pass: 0, error: 2, findings: 10, incomplete: 20, paused: 30, mutated: 40 };

/** A scenario on a real repository, through the built CLI. Only the agents and the checks are scripted. */
export function builtCli(scenario) {
  const box = new Sandbox(BASE);
  const inBox = (name) => join(box.directory, name);
  box.git('switch', '--quiet', '--create', 'work');
  if (scenario.mode === 'post-commit') box.commit(CHANGED, 'Widen the numbers');
  else box.write(CHANGED);
  const start = box.head();
  box.write({ [inBox('scenario.json')]: JSON.stringify(scenario), [inBox('log.jsonl')]: '' });
  const firstArguments = configure(box, scenario);
  const each = (read) => Object.fromEntries(Object.keys(BASE).map((file) => [file, read(file)]));
  let run = null;

  return {
    log: () => (box.read(inBox('log.jsonl')).match(/.+/g) ?? []).map((line) => JSON.parse(line)),
    record: (entry) => appendFileSync(inBox('log.jsonl'), `${JSON.stringify(entry)}\n`),
    edit: (text) => box.write({ [USERS_FILE]: text }),
    look: () => ({
      files: each((file) => box.read(file)),
      headFiles: each((file) => `${box.git('show', `HEAD:${file}`)}\n`),
      commits: Number(box.git('rev-list', '--count', `${start}..HEAD`)),
    }),
    async run({ isFirst, skip, decisions, maxCalls, yes }) {
      const child = box.spawn([
        ...(isFirst ? firstArguments : ['resume', run]),
        ...skip.flatMap((name) => ['--skip', name]),
        ...decisions.flatMap((decision) => ['--decide', asArgument(decision)]),
        ...(maxCalls === undefined ? [] : ['--max-calls', String(maxCalls)]),
        ...(yes ? ['--yes'] : []),
        '--format=json',
      ]);
      box.write({ [inBox('pid')]: String(child.pid) });
      const { stdout, exitCode } = await child;
      const report = JSON.parse(stdout);
      assert.equal(exitCode, report.stopped?.kind === 'interrupted' ? 130 : EXIT_CODES[report.verdict]);
      run ??= report.run;
      return report.run === null ? { isRefused: true } : { report };
    },
  };
}

/** Writes the settings and the contract, and returns the arguments that start the run. */
function configure(box, { command, stages, checks, hasOwnHelper, onStretch, noCommit, failOn }) {
  const names = ['helper', ...stages.flatMap(({ name, need }) => (need === 'missing' ? [] : name))];
  const commands = checks.map((check, index) => ({ ...check, run: `node '${AGENT}' '${box.directory}' ${index}` }));
  box.userSettings({
    agents: Object.fromEntries(names.map((name) => [name, { command: ['node', AGENT, box.directory, name] }])),
    stages: [
      'rules',
      ...stages.map(({ name, cap, need }) => ({ agent: name, rounds: cap, optional: need !== 'required' })),
    ],
    checks: commands.flatMap(({ run, when, isDoneWhen }) => (isDoneWhen ? [] : { run, when })),
    ...(hasOwnHelper ? { verifier: 'helper', fixer: 'helper' } : {}),
  });
  const doneWhen = commands.flatMap(({ run, when, isDoneWhen }) =>
    isDoneWhen ? `- \`$ ${run}\` (when: ${when})\n` : [],
  );
  const contract = join(box.directory, 'contract.md');
  box.write({ [contract]: `# Goal\nWiden the numbers\n# Done when\n${doneWhen.join('')}` });
  const options =
    command === 'review'
      ? ['--fail-on', failOn]
      : ['--on-stretch', onStretch, '-m', 'Widen the numbers', ...(noCommit ? ['--no-commit'] : [])];
  return [command, '--contract', contract, ...options];
}
