import { chmodSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { BUGGY, committed, fixing } from '../support/scenario.ts';
import { amend, cloneOf, closeGaps, commitOnMain, coverage, finish, lines, NOTES, onBranch } from './support.ts';

const BLOCK = 'a\nb\nc\nd\ne\nf\ng\nh\ni\n';
const twins = (first = BLOCK, second = BLOCK, top = 'top') =>
  `${top}\n1\n2\n3\n4\n5\nfirst\n${first}second\n${second}end\n`;
const EDITED = BLOCK.replace('e\n', 'E\n');

describe('a finished commit', () => {
  test('stays covered when reworded, and when rebased, also in a clone that never had it', async () => {
    const box = onBranch({ 'old.txt': lines({ 1: 'old' }), 'logo.png': '\0one' });
    box.commit({ 'main.txt': lines({ 10: 'first' }), 'logo.png': '\0two' }, 'First');
    box.git('mv', 'old.txt', 'new name.txt');
    const original = box.commit({ 'main.txt': lines({ 10: 'first', 20: 'second' }) }, 'Second');
    await finish(box);
    expect(await coverage(box)).toEqual([0, 'exact', 'exact']);

    amend(box, {}, '--message', 'Second, in other words');
    expect(await coverage(box)).toEqual([0, 'exact', 'reworded']);
    expect((await box.spawn(['verify'])).stdout).toContain(`reworded from ${original.slice(0, 7)}`);

    // Every line moves, one changes within what `git patch-id` takes for context, and the renamed file is edited.
    commitOnMain(box, { 'main.txt': `new\n${lines({ 12: 'theirs' })}`, 'old.txt': lines({ 1: 'old', 9: 'theirs' }) });
    box.git('rebase', '--quiet', 'main');
    const clone = cloneOf(box);
    expect(() => clone.git('cat-file', '-e', original)).toThrow();
    const unfetched = await clone.lapping(['verify', 'origin/main..HEAD']);
    expect([unfetched.exitCode, unfetched.obstacles[0].suggestion]).toEqual([10, expect.stringContaining('git fetch')]);
    clone.git('fetch', '--quiet', 'origin', `${NOTES}:${NOTES}`);
    expect(await coverage(clone, 'origin/main..HEAD')).toEqual([0, 'rebased', 'rebased']);
    expect((await clone.spawn(['verify', 'origin/main..HEAD'])).stdout).toContain(
      `rebased from ${original.slice(0, 7)}, with a new message`,
    );
  });

  test('is not covered after any kind of edit, even with its old note copied onto it', async () => {
    const box = onBranch({ 'twins.txt': twins(), 'logo.png': '\0one', 'run.sh': 'true\n' });
    box.git('config', 'notes.rewriteRef', NOTES);
    const change = {
      'main.txt': lines({ 5: 'a = 1' }),
      'twins.txt': twins(EDITED),
      'logo.png': '\0two',
      'new.txt': 'n\n',
    };
    const finished = box.commit(change, 'Change');
    await finish(box);
    commitOnMain(box, { 'twins.txt': twins(BLOCK, BLOCK, 'another top'), 'main.txt': lines({ 25: 'theirs' }) });
    box.git('rebase', '--quiet', 'main');
    const rebased = box.head();
    expect(await coverage(box)).toEqual([0, 'rebased']);

    const replacing = (file, from, to) => () => box.write({ [file]: box.read(file).replace(from, to) });
    const edits = {
      'a space': replacing('main.txt', 'a = 1', 'a =  1'),
      'a line end': replacing('main.txt', 'a = 1\n', 'a = 1\r\n'),
      'the last newline': replacing('new.txt', 'n\n', 'n'),
      'a mode': () => chmodSync(box.path('run.sh'), 0o755),
      'the mode of an edited file': () => chmodSync(box.path('main.txt'), 0o755),
      'a binary file': replacing('logo.png', 'two', 'six'),
      'a name': () => box.git('mv', 'new.txt', 'other.txt'),
      'a part left out': () => box.write({ 'new.txt': null }),
      'the same hunk in a place that looks the same': () =>
        box.write({
          'twins.txt': box.read('twins.txt').replace(`${EDITED}second\n${BLOCK}`, `${BLOCK}second\n${EDITED}`),
        }),
    };
    for (const [what, edit] of Object.entries(edits)) {
      for (const start of [finished, rebased]) {
        box.git('reset', '--quiet', '--hard', start);
        edit();
        amend(box, {});
        expect(box.git('notes', `--ref=${NOTES}`, 'show')).toContain(finished);
        expect(await coverage(box), what).toEqual([10, 'edited']);
      }
    }
    await closeGaps(box);
    expect(await coverage(box)).toEqual([0, 'exact']);
  });

  test('stays covered when the new base has lines like those around its edit', async () => {
    const body = (name, value) => `// ${name}\nfunction ${name}() {\n  start();\n  return ${value};\n}\n\n// end\n`;
    const box = onBranch({ 'code.js': `// top\n\n\n\n${body('one', 'null')}` });
    box.commit({ 'code.js': `// top\n\n\n\n${body('one', '1')}` }, 'Return one');
    await finish(box);
    commitOnMain(box, { 'code.js': `${body('two', 'null')}// top\n\n\n\n${body('one', 'null')}` });
    box.git('rebase', '--quiet', 'main');
    expect(await coverage(box)).toEqual([0, 'rebased']);
  });
});

describe('commits that passed together', () => {
  test('are not covered without their fix, and are as one squashed commit', async () => {
    const box = committed(fixing());
    const [fix] = (await finish(box)).commits;
    expect(await coverage(box)).toEqual([0, 'exact', 'exact']);
    expect(await coverage(box, 'main..HEAD~1')).toEqual([10, 'later-commits']);
    expect(await coverage(box, 'HEAD~1..HEAD')).toEqual([0, 'exact']);
    amend(box, { 'half.js': `${BUGGY}// Still wrong.\n` });
    expect(await coverage(box)).toEqual([10, 'later-commits', 'edited']);
    box.git('reset', '--quiet', '--hard', 'HEAD~1');
    expect(await coverage(box)).toEqual([10, 'later-commits']);

    commitOnMain(box, { 'other.txt': 'other\n' });
    box.git('switch', '--quiet', 'main');
    box.git('merge', '--quiet', '--squash', fix);
    box.commit({}, 'All at once');
    expect(await coverage(box, 'HEAD~1..HEAD')).toEqual([0, 'squashed']);
    amend(box, { 'more.txt': 'more\n' });
    expect(await coverage(box, 'HEAD~1..HEAD')).toEqual([10, 'no-receipt']);
  });

  test('an early commit does not stand in for a dropped one that made the same edit again', async () => {
    const box = onBranch();
    box.commit({ 'main.txt': lines({ 5: 'guard' }) }, 'Guard');
    box.commit({ 'main.txt': lines(), 'risky.txt': 'risky\n' }, 'Unguard');
    box.commit({ 'main.txt': lines({ 5: 'guard' }) }, 'Guard again');
    await finish(box);
    box.git('reset', '--quiet', '--hard', 'HEAD~1');
    commitOnMain(box, { 'other.txt': 'other\n' });
    box.git('rebase', '--quiet', 'main');
    expect(await coverage(box)).toEqual([10, 'later-commits', 'later-commits']);
  });
});

describe('a merge', () => {
  test('that is clean needs no receipt, nor does an empty commit, and a rebase may drop both', async () => {
    const box = onBranch();
    box.commit({ 'main.txt': lines({ 5: 'ours' }) }, 'Ours');
    commitOnMain(box, { 'main.txt': lines({ 25: 'theirs' }) });
    box.git('merge', '--quiet', '--no-edit', 'main');
    box.git('commit', '--quiet', '--allow-empty', '--message', 'Run CI again');
    expect(await coverage(box)).toEqual([10, 'no-receipt', 'clean-merge', 'empty']);
    await finish(box);
    expect(await coverage(box)).toEqual([0, 'exact', 'clean-merge', 'empty']);
    box.git('reset', '--quiet', '--hard', 'HEAD~1');
    const merge = box.head();
    amend(box, { 'slipped-in.txt': 'evil\n' });
    expect(await coverage(box)).toEqual([10, 'exact', 'merge']);
    box.git('reset', '--quiet', '--hard', merge);
    box.git('rebase', '--quiet', 'main');
    expect(await coverage(box)).toEqual([0, 'rebased']);
  });

  test('that is clean is known as such behind an earlier one', async () => {
    const box = onBranch();
    box.commit({ 'main.txt': lines({ 5: 'ours' }) }, 'Ours');
    commitOnMain(box, { 'main.txt': lines({ 25: 'theirs' }) });
    box.git('merge', '--quiet', '--no-edit', 'main');
    box.git('switch', '--quiet', '--create', 'side', 'HEAD^');
    box.commit({ 'main.txt': lines({ 5: 'ours, amended' }) }, 'Aside');
    box.git('switch', '--quiet', 'feature');
    box.git('merge', '--quiet', '--no-edit', 'side');
    const hows = await coverage(box, 'main..HEAD');
    expect(hows.filter((how) => how === 'clean-merge')).toHaveLength(2);
  });

  test('that settles a conflict, even by taking one side, needs a run', async () => {
    const box = onBranch();
    box.commit({ 'main.txt': lines({ 5: 'ours' }) }, 'Ours');
    await finish(box);
    commitOnMain(box, { 'main.txt': lines({ 5: 'theirs' }) });
    box.git('merge', '--quiet', '--no-edit', '--strategy=ours', 'main');
    expect(await coverage(box)).toEqual([10, 'exact', 'merge']);
    await closeGaps(box);
    expect(await coverage(box)).toEqual([0, 'exact', 'exact']);
    expect(box.calls('review').at(-1).diff).toContain('-theirs');
  });
});
