import { afterEach, expect, test, vi } from 'vitest';
import { createPathFilter } from '../../src/git/path-filter.ts';
import { openRepository } from '../../src/git/repository.ts';
import { TreeStore } from '../../src/git/tree-store.ts';
import { Snapshots } from '../../src/loop/snapshots.ts';
import { NOTHING_SET_ASIDE } from '../../src/model/change.ts';
import { Sandbox } from '../support/sandbox.ts';

afterEach(() => {
  vi.unstubAllEnvs();
  vi.useRealTimers();
});

async function open() {
  const box = new Sandbox({ 'a.js': 'one\n' });
  for (const [variable, value] of Object.entries(box.env)) vi.stubEnv(variable, value);
  vi.useFakeTimers({ toFake: ['performance'] });
  const run = {
    frozen: {},
    store: new TreeStore(await openRepository(box.root), `${box.tmp}/store`),
    filter: () => createPathFilter({ source: 'everything', paths: [], exclude: [] }, [], NOTHING_SET_ASIDE),
  };
  return { box, run, snapshots: new Snapshots(run) };
}

test('a snapshot is shared while it is under way and just after', async () => {
  const { snapshots } = await open();
  const begun = snapshots.begin();
  expect(snapshots.take()).toBe(begun);
  await begun;
  expect(snapshots.take()).toBe(begun);
});

test.each([
  ['a moment has passed', () => vi.advanceTimersByTime(50)],
  ['it is forgotten', ({ snapshots }) => snapshots.forget()],
  ['another call has ended', ({ snapshots }) => void snapshots.begin()],
  ['the change is frozen anew', ({ run }) => Object.assign(run, { frozen: {} })],
])('an edit since the last snapshot is seen once %s', async (_, act) => {
  const opened = await open();
  await opened.snapshots.take();
  opened.box.write({ 'a.js': 'two\n' });
  await act(opened);
  const { snapshot } = await opened.snapshots.take();
  expect(await opened.run.store.changedPaths(snapshot.headTree, snapshot.tree)).toEqual(['a.js']);
});

test('a snapshot that fails is thrown at whoever takes it, and does not stop the next', async () => {
  const { box, snapshots } = await open();
  box.write({ '.git/index': 'broken' });
  void snapshots.begin();
  await expect(snapshots.take()).rejects.toThrow('index');
  await snapshots.forget();
  box.write({ '.git/index': null });
  box.git('reset', '--quiet');
  expect((await snapshots.take()).snapshot.head).toBe(box.head());
});
