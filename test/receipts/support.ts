import { join } from 'node:path';
import { expect } from 'vitest';
import { GOAL, numberedLines, Scenario } from '../support/scenario.ts';

export const NOTES = 'refs/notes/lapping';
export const lines = (changes?) => numberedLines(30, changes);

/** On a feature branch with no commit of its own yet. The reviewer is scripted. */
export function onBranch(files = {}, script = {}, settings = {}) {
  const box = new Scenario({ 'main.txt': lines(), ...files }).agents({ one: script }, settings);
  box.git('switch', '--quiet', '--create', 'feature');
  return box;
}

export async function finish(box, ...args) {
  const report = await box.lapping([...GOAL, ...args]);
  expect(report.verdict, report.stderr).toBe('pass');
  return report;
}

/** The exit code, then how each commit is covered or which gap it has, oldest first. */
export async function coverage(box, ...args) {
  const { exitCode, commits } = await box.lapping(['verify', ...args]);
  return [exitCode, ...commits.map(({ how, gap }) => how ?? gap)];
}

export function receiptsOn(box, object = 'HEAD') {
  return box
    .git('notes', `--ref=${NOTES}`, 'show', object)
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

export function hasNotes(box) {
  return box.git('for-each-ref', 'refs/notes') !== '';
}

export function amend(box, files, ...args) {
  box.write(files);
  box.git('add', '--all');
  box.git('commit', '--quiet', '--amend', '--no-edit', ...args);
}

export function commitOnMain(box, files) {
  box.git('switch', '--quiet', 'main');
  box.commit(files, 'Move main on');
  box.git('switch', '--quiet', '-');
}

/** A clone that has only what was sent to it, on the branch that `box` is on. */
export function cloneOf(box, ...args) {
  const root = join(box.directory, `clone-${Math.random().toString(36).slice(2)}`);
  box.git('clone', '--quiet', '--no-local', ...args, box.root, root);
  return Object.assign(Object.create(box), { root });
}

/** Runs the command that `verify` names, as a shell would. */
export async function closeGaps(box, ...args) {
  const { commits } = await box.lapping(['verify', ...args]);
  for (const step of commits.find(({ covered }) => !covered).command.split(' && ')) {
    const [program, ...words] = step.split(' ');
    if (program === 'git') box.git(...words);
    else expect((await box.lapping([...words, ...GOAL])).verdict).toBe('pass');
  }
}
