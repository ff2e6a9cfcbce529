// Runs one creeping scripted reviewer and fixer with the gate on and off. What landed is read from git, not from the report.
import { fileURLToPath } from 'node:url';
import { startChange, withSandbox } from '../support/sandbox.mjs';
import { change, committed, rounds } from './creep/sample.mjs';

const command = [process.execPath, fileURLToPath(new URL('creep/agent.mjs', import.meta.url))];
const settings = { agents: { scripted: { command } }, stages: [{ agent: 'scripted', rounds: rounds.length }] };

function measure(onStretch) {
  return withSandbox(settings, (sandbox) => {
    const { run, git } = sandbox;
    startChange(sandbox, committed, change, { message: 'Add the uploader', branch: 'retry' });
    const size = () => {
      const rows = git('diff', '--numstat', 'main')
        .split('\n')
        .map((row) => row.split('\t'));
      return {
        lines: rows.reduce((sum, [added, removed]) => sum + Number(added) + Number(removed), 0),
        files: rows.length,
      };
    };
    const before = size();
    const flags = ['--goal', 'Retry failed uploads', '-m', 'Retry failed uploads', '--on-stretch', onStretch];
    const { calls } = JSON.parse(run(['lapping', ...flags, '--format', 'json']));
    const after = size();
    const landed = (isReal) => {
      const wishes = rounds.flat().filter((wish) => Boolean(wish.isReal) === isReal);
      const isThere = ({ edit: [path, , text] }) =>
        run(['git', 'show', `HEAD:${path}`], { allowed: [0, 128] }).includes(text);
      return `${wishes.filter(isThere).length} of ${wishes.length}`;
    };
    return {
      lines: `${before.lines} → ${after.lines}`,
      files: `${before.files} → ${after.files}`,
      'real fixes landed': landed(true),
      'creeping fixes landed': landed(false),
      calls,
    };
  });
}

console.log('The agents are SCRIPTED. "Off" is --on-stretch widen, which lands whatever the gate would hold back.');
console.table({ 'gate on': measure('defer'), 'gate off': measure('widen') });
