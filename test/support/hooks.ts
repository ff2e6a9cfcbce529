import { spawnSync } from 'node:child_process';
import { expect } from 'vitest';
import { BIN } from './sandbox.ts';
import { BEFORE, FIXED, RUN, Scenario } from './scenario.ts';

/** It breaks a critical rule. */
export const FORBIDDEN = 'export const run = (code) => eval(code);\n';

/** A repository with a bare remote, the built CLI on PATH, and a scripted reviewer that finds nothing. */
export function hookedProject(files = {}) {
  const box = new Scenario({ 'half.js': BEFORE, ...files }).agents({ one: {} });
  box.addProgram('lapping', BIN);
  box.addRemote();
  return box;
}

export function attempt(box, program, ...args) {
  const { status, stdout, stderr, error } = spawnSync(program, args, { cwd: box.root, env: box.env, encoding: 'utf8' });
  if (error) throw error;
  return { isDone: status === 0, output: stdout + stderr };
}

export function tryCommit(box, files, ...flags) {
  box.write(files);
  box.git('add', '--all');
  return attempt(box, 'git', 'commit', '--message', 'Change something', ...flags);
}

export const tryPush = (box, ...args) => attempt(box, 'git', 'push', ...args);

export function expectRulesToGuardCommits(box) {
  const refused = tryCommit(box, { 'run.js': FORBIDDEN });
  expect(refused).toEqual({ isDone: false, output: expect.stringContaining('eval-usage') });
  const made = tryCommit(box, { 'run.js': 'export const run = 1;\n' });
  expect(made).toEqual({ isDone: true, output: expect.stringContaining('the rules found nothing') });
}

/** Whatever was committed before is pushed past the hook first. */
export async function expectReceiptsToGuardPushes(box) {
  box.git('push', '--quiet', '--no-verify');
  box.write({ 'half.js': FIXED });
  expect((await box.lapping(RUN)).verdict).toBe('pass');
  expect(tryPush(box)).toMatchObject({ isDone: true });
  expect(tryCommit(box, { 'unreviewed.txt': 'By hand\n' })).toMatchObject({ isDone: true });
  expect(tryPush(box)).toEqual({ isDone: false, output: expect.stringContaining(box.head().slice(0, 7)) });
}

export function expectToSayThatLappingIsMissing(box) {
  box.write({ [`${box.bin}/lapping`]: null });
  const missing = { isDone: true, output: expect.stringContaining('lapping is not on PATH, so') };
  expect([tryCommit(box, { 'more.js': FORBIDDEN }), tryPush(box)]).toEqual([missing, missing]);
}
