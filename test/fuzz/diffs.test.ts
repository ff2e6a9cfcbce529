import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyHunks, changedLines, hunksBetween, splitPatch } from '../../src/diff/hunks.ts';
import { lineEdits, mergeNeighbours } from '../../src/diff/line-edits.ts';
import { sizeOf } from '../../src/diff/size.ts';
import { readBlobs } from '../../src/git/blobs.ts';
import { applying } from '../../src/git/path-changes.ts';
import { openRepository } from '../../src/git/repository.ts';
import { diffFiles } from '../../src/git/reviewable.ts';
import { TreeStore } from '../../src/git/tree-store.ts';
import { Sandbox } from '../support/sandbox.ts';
import { numberedLines } from '../support/scenario.ts';
import { damagedOrNoise, runs } from './support.ts';

const LINES = [
  'a',
  'b',
  'c',
  '',
  '\r',
  'a\rb',
  'é\u2028',
  '++ b/x',
  '-- a/x',
  '+',
  '-',
  '@@ -1 +1 @@',
  'diff --git a/x b/x',
  '\\ No newline',
];
const text = fc
  .tuple(fc.array(fc.constantFrom(...LINES), { maxLength: 25, size: 'max' }), fc.constantFrom('', '\n'))
  .map(([lines, end]) => lines.join('\n') + end);
const linesOf = (content) => (content === '' ? [] : content.replace(/\n$/, '').split('\n'));

async function openStore() {
  const box = new Sandbox();
  return { box, store: new TreeStore(await openRepository(box.root), join(box.directory, 'a "store"\n:')) };
}

test('diffs are read as git means them, whatever the names and the content', async () => {
  const { box, store } = await openStore();
  const name = fc.constantFrom(
    'a',
    'b c',
    '"q"',
    'é',
    'new\nline',
    'tab\t',
    '-dash',
    ':100644 R',
    'diff --git a',
    'back\\slash',
  );
  const file = fc.record({ mode: fc.constantFrom('100644', '100644', '100755', '120000'), text });
  const files = fc.uniqueArray(fc.tuple(name, file), { selector: ([path]) => path, size: 'large', maxLength: 10 });
  const toTree = async (entries) => {
    const ids = await store.writeMany(entries.map(([, each]) => Buffer.from(each.text)));
    return store.edit(
      store.emptyTree,
      new Map(entries.map(([path, { mode }], index) => [path, { mode, id: ids[index] }])),
    );
  };
  await fc.assert(
    fc.asyncProperty(files, files, file, async (oldFiles, newFiles, moved) => {
      const [before, after] = [new Map([...oldFiles, ['from\n', moved]]), new Map([...newFiles, ['R100', moved]])];
      const [from, to] = [await toTree([...before]), await toTree([...after])];
      const diffs = await diffFiles(store, from, to);
      expect(await store.edit(from, applying(diffs))).toBe(to);

      const env = { ...box.env, GIT_OBJECT_DIRECTORY: store.objectsDir };
      const rows = execFileSync('git', ['diff-tree', '-r', '-M', '--numstat', from, to], {
        cwd: box.root,
        env,
        encoding: 'utf8',
      });
      expect(linesOf(rows)).toHaveLength(diffs.length);
      for (const [index, diff] of diffs.entries()) {
        const sides = { removed: before.get(diff.oldPath ?? diff.path), added: after.get(diff.path) };
        const lines = changedLines(diff.patch);
        for (const { kind, number, text } of lines) expect(linesOf(sides[kind].text)[number - 1]).toBe(text);
        const [added, removed] = ['added', 'removed'].map((kind) => lines.filter((line) => line.kind === kind).length);
        expect(sizeOf([diff])).toMatchObject({ added, removed });
        // For a file that became a link, git's patch replaces every line and its count does not.
        const isRetyped = sides.added && sides.removed && sides.added.mode[1] !== sides.removed.mode[1];
        if (!isRetyped) expect(linesOf(rows)[index]).toMatch(new RegExp(`^${added}\t${removed}\t`));
      }
    }),
    runs(25),
  );
});

test('blobs are read whole or by their start, wherever the output is split', async () => {
  const { store } = await openStore();
  const contents = ['', '\n', 'abc blob 3\nabc\n', 'x'.repeat(300), ''].map((content) => Buffer.from(content));
  const ids = await store.writeMany(contents);
  const output = await store.git.bytes(['cat-file', '--batch'], { input: `${ids.join('\n')}\n` });
  const read = async (bytes, size, keep) => {
    const git = {
      async *chunks() {
        for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
      },
    };
    const found = [];
    for await (const { content } of readBlobs(git, ids, keep)) found.push(content);
    return found;
  };
  await fc.assert(
    fc.asyncProperty(
      fc.integer({ min: 1, max: 600 }),
      fc.nat(400),
      fc.nat(output.length - 1),
      async (size, keep, cut) => {
        expect(await read(output, size, keep)).toEqual(contents.map((content) => content.subarray(0, keep)));
        await expect(read(output.subarray(0, cut), size, keep)).rejects.toThrow('its output ended');
      },
    ),
    runs(100),
  );
  await expect(store.readMany(['1'.repeat(40)])).rejects.toThrow('is missing');
});

test('hunks and line edits lead from one text to the other', () => {
  fc.assert(
    fc.property(text, text, (before, after) => {
      const old = Buffer.from(before);
      expect(applyHunks(old, hunksBetween(old, Buffer.from(after)))?.toString()).toBe(after);
      const lines = before.split(/(?<=\n)/);
      for (const { start, removed, added } of lineEdits(before, after).reverse())
        lines.splice(start, removed.length, ...added);
      expect(lines.join('')).toBe(after);
      expect([mergeNeighbours(before, before, after), mergeNeighbours(before, after, after)]).toEqual([after, after]);
    }),
    runs(500),
  );
});

test('a rewritten file is one hunk that still applies', () => {
  const [before, after] = [Buffer.from(numberedLines(30_000)), Buffer.from(numberedLines(30_000).toUpperCase().trim())];
  const hunks = hunksBetween(before, after);
  expect(hunks).toHaveLength(1);
  expect(applyHunks(before, hunks).equals(after)).toBe(true);
});

test('a damaged patch loses no byte when split, and yields only lines that it holds', () => {
  const patch = 'diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1,2 +1,2 @@\n x\n-y\n+z\n\\ No newline at end of file\n';
  fc.assert(
    fc.property(damagedOrNoise(patch + patch), (damaged) => {
      expect(splitPatch(Buffer.from(damaged)).join('')).toBe(Buffer.from(damaged).toString());
      for (const { kind, text } of changedLines(damaged))
        expect(damaged.split('\n')).toContain((kind === 'added' ? '+' : '-') + text);
    }),
    runs(500),
  );
});
