// Plays one history on one side, in a repository of its own.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { startChange, withSandbox, writeFiles } from '../../support/sandbox.mjs';
import { changeWith, committed, FIXER, FLAWS, furtherEdit, GOAL, PRICE_FILE, STAGES, VERIFIER } from './sample.mjs';

const AGENT = fileURLToPath(new URL('agent.mjs', import.meta.url));
const EXIT_FINDINGS = 10;

export function builtLapping({ home, run }, commandOf) {
  const agents = Object.fromEntries(STAGES.map(({ agent }) => [agent, { command: commandOf(agent) }]));
  const settings = { agents, stages: ['rules', ...STAGES], verifier: VERIFIER, fixer: FIXER };
  writeFiles(home, { '.config/lapping/config.jsonc': JSON.stringify(settings) });
  return {
    review: () => run(['lapping', 'review', '--goal', GOAL], { allowed: [0, EXIT_FINDINGS] }),
    finish: () => run(['lapping', 'finish', '--goal', GOAL, '-m', 'Fix what the review found', '--yes']),
  };
}

/** Gives the calls as the agents logged them, and what git holds at the end. */
export function play(history, createSide) {
  return withSandbox({}, (sandbox) => playIn(sandbox, history, createSide), { programs: ['git'] });
}

function playIn(sandbox, { planted, steps }, createSide) {
  const { home, repository, git } = sandbox;
  const log = join(home, 'calls.jsonl');
  const commit = (message) => {
    git('add', '.');
    git('commit', '--quiet', '--message', message);
  };
  const actions = {
    ...createSide(sandbox, (agent) => [process.execPath, AGENT, agent, log]),
    reword: () => git('commit', '--quiet', '--amend', '--message', 'Give each region its own prices'),
    edit() {
      writeFiles(repository, furtherEdit);
      commit('Raise a base price');
    },
  };
  startChange(sandbox, committed, changeWith(planted), { message: 'Start the shop', branch: 'regions' });
  commit(GOAL);
  for (const step of steps) actions[step]();

  const source = git('show', `HEAD:${PRICE_FILE}`);
  const lines = readFileSync(log, 'utf8').trim().split('\n');
  return {
    calls: lines.map((line) => JSON.parse(line)),
    removed: planted.filter((name) => !source.includes(FLAWS[name].flawed)),
    tree: git('rev-parse', 'HEAD^{tree}'),
  };
}
