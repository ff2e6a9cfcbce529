import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { coverageSchema } from '../../src/model/coverage.ts';
import { committed, Scenario } from '../support/scenario.ts';
import { cloneOf, closeGaps, coverage, finish, lines, NOTES, onBranch, receiptsOn } from './support.ts';

function putNote(box, text) {
  box.write({ '../note': text });
  const blob = box.git('hash-object', '-w', '../note');
  box.git('notes', `--ref=${NOTES}`, 'add', '--force', '--allow-empty', '-C', blob);
}

test('a note that is damaged, or newer than this version, is a named gap', async () => {
  const box = committed();
  await finish(box);
  const [receipt] = receiptsOn(box);
  const notes = [
    ['damaged', JSON.stringify(receipt).slice(0, -20)],
    ['damaged', JSON.stringify({ ...receipt, unreviewed: undefined })],
    ['damaged', Buffer.from([0, 255, 10, 91, 93])],
    ['damaged', ''],
    ['newer', JSON.stringify({ ...receipt, formatVersion: 2 })],
    ['unreviewed-paths', JSON.stringify({ ...receipt, unreviewed: [{ reason: 'unheard-of', count: 1, paths: [] }] })],
    ['damaged', 'x'.repeat(3_000_000)],
  ];
  for (const [gap, note] of notes) {
    putNote(box, note);
    expect(await coverage(box)).toEqual([10, gap]);
  }
  putNote(box, 'Looks good to me');
  await closeGaps(box);
  expect(await coverage(box)).toEqual([0, 'exact']);
});

test("a note's text and a commit's subject stay text", async () => {
  const hostile = '\u001b]0;title\u0007\n::error::forged\u202e';
  const box = onBranch();
  box.commit({ 'main.txt': lines({ 1: 'new' }) }, hostile.replace('\n', ' '));
  await finish(box);
  const [receipt] = receiptsOn(box);
  putNote(box, JSON.stringify({ ...receipt, reviewers: [{ ...receipt.reviewers[0], name: hostile, model: hostile }] }));
  for (const format of ['text', 'json']) {
    const { stdout, exitCode } = await box.spawn(['verify', '--format', format]);
    expect([exitCode, stdout]).toEqual([0, expect.stringContaining('forged')]);
    expect(stdout).not.toMatch(/(?!\n)[\p{Cc}\u202e]|^\s*::/mu);
  }
});

test('a range that does not resolve exits 2, and one with no commit 0', async () => {
  const box = committed();
  for (const range of [['main'], ['nowhere..HEAD'], ['main..nowhere'], ['main', 'HEAD'], ['--', '--all..HEAD']])
    expect(await box.lapping(['verify', ...range]), range.join()).toMatchObject({ exitCode: 2, verdict: 'error' });
  const empty = await box.lapping(['verify', 'HEAD..main']);
  expect([empty.exitCode, coverageSchema.parse(empty).verdict]).toEqual([0, 'empty']);

  const shallow = await cloneOf(box, '--depth=1', '--no-single-branch').lapping(['verify', 'origin/main..HEAD']);
  expect([shallow.exitCode, shallow.error.suggestion]).toEqual([2, expect.stringContaining('--unshallow')]);
  box.git('switch', '--quiet', 'main');
  expect((await box.lapping(['verify'])).error.suggestion).toContain('lapping verify HEAD~1..HEAD');
});

test('a replaced commit is judged as it would be pushed', async () => {
  const box = committed();
  await finish(box);
  const finished = box.head();
  box.git('reset', '--quiet', '--hard', 'main');
  box.git('replace', box.commit({ 'other.txt': 'other\n' }, 'Other'), finished);
  expect(await coverage(box)).toEqual([10, 'no-receipt']);
});

test('the commands in docs/receipts.md share notes, also once they have diverged', async () => {
  const page = readFileSync(new URL('../../docs/receipts.md', import.meta.url), 'utf8');
  const [send, receive, join] = [...page.split('## Sharing')[1].matchAll(/```sh\n([^`]+)```/g)].map(
    ([, block]) =>
      (box) => {
        for (const line of block.trim().split('\n')) box.git(...line.split(' ').slice(1));
      },
  );
  const box = committed();
  const remote = box.addRemote();
  const first = await finish(box);
  send(box);
  const clone = cloneOf(box);
  clone.git('remote', 'set-url', 'origin', remote);
  receive(clone);
  expect(await coverage(clone, 'HEAD~1..HEAD')).toEqual([0, 'exact']);

  const [second, third] = [await finish(box), await finish(clone, '--base', 'HEAD~1')];
  send(box);
  expect(() => send(clone)).toThrow();
  join(clone);
  send(clone);
  receive(box);
  expect(receiptsOn(box).map(({ run }) => run)).toEqual([first.run, second.run, third.run]);
});

// The stored note is never recorded again. Its commits are gone, so only its fingerprints can match these.
test('a version 1 receipt still covers its commits, rebased or squashed', async () => {
  const box = new Scenario({ 'main.txt': `moved\n${lines()}`, 'old.txt': lines({ 1: 'old' }), 'logo.png': '\0one' });
  box.git('switch', '--quiet', '--create', 'feature');
  box.commit(
    {
      'main.txt': `moved\n${lines({ 10: 'bug' })}`,
      'logo.png': '\0two',
      'old.txt': null,
      'new.txt': lines({ 1: 'old' }),
    },
    'Change',
  );
  box.commit({ 'main.txt': `moved\n${lines({ 10: 'mended' })}` }, 'Mend');
  putNote(box, readFileSync(new URL('../fixtures/receipt-format-1/note.jsonl', import.meta.url)));
  expect(await coverage(box)).toEqual([0, 'rebased', 'rebased']);
  box.git('reset', '--quiet', '--soft', 'main');
  box.commit({}, 'Squash');
  expect(await coverage(box)).toEqual([0, 'squashed']);
});
