import { join } from 'node:path';
import { expect, test } from 'vitest';
import { storeFix } from '../../src/git/fix-tree.ts';
import { planLanding } from '../../src/git/land.ts';
import { openRepository } from '../../src/git/repository.ts';
import { TreeStore } from '../../src/git/tree-store.ts';
import { Journal } from '../../src/journal/journal.ts';
import { mergeRound } from '../../src/triage/merge.ts';
import { Sandbox } from '../support/sandbox.ts';

test.each([
  ['core.autocrlf', 'false'],
  ['core.autocrlf', 'true'],
  ['core.eol', 'crlf'],
])('with %s=%s, a batch of new files is stored and written as git would each one', async (setting, value) => {
  const attributes = { plain: 'a', text: 'text', crlf: 'eol=crlf', lf: 'eol=lf', ident: 'ident', raw: '-text' };
  const box = new Sandbox({
    '.gitattributes': Object.entries(attributes)
      .map(([kind, set]) => `*.${kind} ${set}\n`)
      .join(''),
  });
  box.git('config', setting, value);
  const store = new TreeStore(await openRepository(box.root), join(box.directory, 'store'));
  const saved = new Journal('run', join(box.directory, 'store'));
  const files = Object.keys(attributes).flatMap((kind) =>
    ['\n', '\r\n'].map((end) => ({
      path: `${end.length}.${kind}`,
      before: null,
      after: { mode: '100644', content: Buffer.from(`$Id: 1 $${end}two${end}`) },
    })),
  );
  const from = await store.treeOf(box.head());
  const to = await storeFix(store, from, files);
  const { writes } = await planLanding(store, saved, from, to);
  for (const { path, after } of files) {
    const { id } = (await store.entries(to)).get(path);
    expect(id).toBe(await store.write(after.content, path));
    const checkedOut = await store.git.bytes(['cat-file', '--filters', `--path=${path}`, id]);
    expect(saved.load(writes.find((write) => write.path === path).after)).toEqual(checkedOut);
  }
});

test('1,000 findings on one line stay apart, and each is known again', () => {
  const claims = Array.from({ length: 1000 }, (_, index) => ({
    ...{ file: 'a.js', line: 1, severity: 'major', category: 'bug' },
    claim: `The field \`field${index}\` is read before it is set.`,
  }));
  const credit = { stage: 'one', label: 'One' };
  const nothing = { count: 0, standing: [], recalled: [], fixed: [] };
  const { findings } = mergeRound(claims, nothing, credit);
  expect(findings).toHaveLength(1000);
  const again = mergeRound(claims, { ...nothing, count: 1000, standing: findings }, credit);
  expect(again).toEqual({ findings: [], moves: [], repeats: findings.map(({ id }) => ({ id, credit })) });
});
