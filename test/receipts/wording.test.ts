import { expect, test } from 'vitest';
import { finish, lines, onBranch } from './support.ts';

test('a covered commit names what its run skipped as generated', async () => {
  const box = onBranch();
  box.commit({ 'main.txt': lines({ 3: 'new' }), 'made.js': '// @generated\nexport const a = 1;\n' }, 'Add');
  await finish(box);
  expect((await box.lapping(['verify'])).commits[0].reason).toContain('not read: made.js (generated)');
});

test('the way on for a commit that is no tip of a branch makes one, so that no fix is left behind', async () => {
  const box = onBranch();
  const first = box.commit({ 'main.txt': lines({ 3: 'new' }) }, 'First');
  box.commit({ 'main.txt': lines({ 3: 'newer' }) }, 'Second');
  box.git('tag', 'early', first);
  for (const end of ['feature~1', 'early']) {
    const [{ command }] = (await box.lapping(['verify', `main..${end}`])).commits;
    expect(command).toMatch(
      new RegExp(`^git checkout -b finish-${first.slice(0, 7)} ${first.slice(0, 12)} && lapping`),
    );
  }
});
