import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { likeness, SAME_ISSUE, sameIssue } from '../../src/triage/same-issue.ts';
import { sameLinePairs } from './same-line/pairs.mjs';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const SEEDED = { seed: 20_240, numRuns: 500 };

function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'lapping-same-issue-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

const runNode = (args, cwd) => execFileSync(process.execPath, args, { cwd, env: {}, encoding: 'utf8' });

test.each([
  ['`total` is not checked for null before use', 'Missing null guard on `total`'],
  ['parseConfig does not close the file handle on error', 'File handle leak in parseConfig when parsing throws'],
  ['The index is out of bounds on line 12', 'The index is out of bounds on line 15'],
  ['The retry count is wrong (src/net.ts:40)', 'The retry count is wrong (src/net.ts:44:2)'],
  ['`limit` is not validated', '`limit` is unchecked'],
  ["The email isn't sanitised", 'The email is not sanitized'],
  ['The loop runs one past the end', 'The loop goes one past the end'],
  ['`user.name` may be null', '`name` may be null'],
  ['max_retries is ignored', 'maxRetries is ignored'],
  ['The loop reads one past the end of the array', 'Off-by-one: the loop goes beyond the last element'],
  ['Division by zero when the list is empty', 'average() divides by zero for an empty list'],
  ['user may be null here', 'Possible null dereference of `user`'],
  ['`req.user` may be undefined', '`req.user` has no null check'],
  ['The cursor is left open', 'The cursor is never closed'],
  ['The header is parsed wrongly', 'On closer reading, the header is parsed wrongly'],
  ['The header is parsed wrongly', 'The header is parsed wrongly (see the caller)'],
  ['When the queue is full, messages are dropped', 'Messages are lost once the queue is full'],
  ['user may be null, which crashes the page', 'user may be null, so add a guard'],
])('one bug: %s | %s', (a, b) => {
  expect(sameIssue(a, b)).toBe(true);
});

test.each([
  ['`total` is not checked for null before use', '`total` overflows for large carts'],
  ['parseConfig does not close the file handle on error', 'parseConfig does not validate the port'],
  ['`width` is not validated', '`height` is not validated'],
  ['width is not validated, so a negative width crashes', 'height is not validated, so a negative height crashes'],
  ['bug 1', 'bug 2'],
  ['Problem number 3 in the loop', 'Problem number 4 in the loop'],
  ['i is never incremented', 'j is never incremented'],
  ['`user` may be null', '`user.address` may be null'],
  ['`req.user` may be undefined in the handler', 'Missing null check for `req.body`'],
  ['Possible null dereference of user', 'The order may be null'],
  ['The flag is set when the job fails', 'The flag is not set when the job fails'],
  ['The lock is taken before the check', 'The lock is taken after the check'],
  ['The delay went from 30 to 3 seconds', 'The delay went from 3 to 30 seconds'],
  ['The offset should be `start + size`', 'The offset should be `start - size`'],
  ['compare returns -1 for equal keys', 'compare returns 1 for equal keys'],
  ['The file is flushed on exit', 'The file is not flushed on exit, so the tail is lost'],
  ['`order` may be null', '`order.coupon` may be null for guests'],
  ['High severity: the port is not validated', 'High severity: the host is not validated before connecting'],
  ['In the checkout handler, the cart is saved early', 'In the checkout handler, the cart keeps sold-out items'],
  [
    'The cart is saved early, which breaks the checkout page',
    'The cart keeps old items, which breaks the checkout page',
  ],
  [
    '`fetchUserOrders` builds its URL without encoding the search term, so an ampersand cuts the query short',
    '`fetchUserReviews` builds its URL without encoding the search term, and an ampersand in it cuts the query short',
  ],
])('two bugs: %s | %s', (a, b) => {
  expect(sameIssue(a, b)).toBe(false);
});

// Floors just under what was measured, so that a change for the worse shows.
test.each([
  ['tuning', 7, 0.67],
  ['held-out', 3, 0.53],
])('on the %s claims about one line, at most %i wrong merges and recall of %f', (part, mostWrong, leastRecall) => {
  const pairs = sameLinePairs(part);
  const merged = pairs.filter(({ a, b }) => sameIssue(a, b));
  const count = (list, same) => list.filter((pair) => pair.same === same).length;
  expect(count(merged, false)).toBeLessThanOrEqual(mostWrong);
  expect(count(merged, true) / count(pairs, true)).toBeGreaterThanOrEqual(leastRecall);
});

test.each([
  ['The cursor is never closed', 'the cursor is not closed.'],
  ['[P1] **Bug**: the cursor is never closed', 'The cursor is never closed'],
  ['When the job fails, it is.', 'When the job fails, it is'],
])('the same terms in the same order have a likeness of 1: %s | %s', (a, b) => {
  expect(likeness(a, b)).toBe(1);
});

test.each([
  [
    '`reserveSeat` reads `seat.available` and updates it later, so two concurrent requests can book the same seat',
    'Two concurrent requests can book the same seat: `reserveSeat` reads `seat.available` and updates it later',
  ],
  ['解析配置失败时没有关闭文件句柄', '解析配置失败时，文件句柄没有关闭。'],
])('a rewording stays below 0.99, however close: %s', (a, b) => {
  expect(likeness(a, b)).toBeGreaterThan(0.9);
  expect(likeness(a, b)).toBeLessThan(0.99);
});

test('a text with nothing to say is like no other', () => {
  const pairs = [
    ['', ''],
    [' \n', ' \n'],
    ['', 'The user may be null'],
    ['???', '!!!'],
    ['it is', 'this is the'],
  ];
  expect(pairs.map(([a, b]) => likeness(a, b))).toEqual([0, 0, 0, 0, 0]);
});

test.each([
  [
    'La función parseConfig no cierra el archivo cuando la lectura falla',
    'Cuando la lectura falla, la función parseConfig no cierra el archivo',
    'La función parseConfig no valida el puerto cuando la lectura termina',
  ],
  ['解析配置失败时没有关闭文件句柄', '解析配置失败时，文件句柄没有关闭。', '解析配置时没有验证端口'],
])('other languages match only in nearly the same words: %s', (claim, reordered, other) => {
  expect([sameIssue(claim, reordered), sameIssue(claim, other)]).toEqual([true, false]);
});

describe('for any text', () => {
  const claims = [...new Set(sameLinePairs('tuning').map(({ a }) => a))];
  const words = [...new Set(claims.flatMap((claim) => claim.split(' ')))];
  const text = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constantFrom(...claims),
    fc.array(fc.constantFrom(...words), { maxLength: 30 }).map((chosen) => chosen.join(' ')),
  );
  const related = fc.tuple(text, text, text).map(([shared, one, other]) => [`${shared} ${one}`, `${shared} ${other}`]);

  test('likeness is symmetric, lies between 0 and 1, and decides sameIssue', () => {
    const holds = ([a, b]) => {
      const score = likeness(a, b);
      expect(likeness(b, a)).toBe(score);
      expect(score >= 0 && score <= 1).toBe(true);
      expect(sameIssue(a, b)).toBe(score >= SAME_ISSUE);
    };
    fc.assert(fc.property(fc.oneof(fc.tuple(text, text), related), holds), SEEDED);
  });

  test('a text that is not blank is the same issue as itself', () => {
    const written = text.filter((claim) => claim.trim() !== '');
    fc.assert(
      fc.property(written, (claim) => likeness(claim, claim) === 1),
      SEEDED,
    );
  });
});

test.each(['a', 'aB', 'not ', 'line 1, ', '`', 'a.', '字', 'bug: ', ', so '])(
  'megabytes of %j take no longer than a page',
  (unit) => {
    const long = unit.repeat(2_000_000);
    const started = performance.now();
    likeness(`first ${long}`, `second ${long}`);
    expect(performance.now() - started).toBeLessThan(2000);
  },
);

describe('the built package', () => {
  /** A project with lapping installed and none of its dependencies, so that loading one would fail. */
  function consumer() {
    const folder = temporaryFolder();
    for (const name of ['package.json', 'dist']) {
      cpSync(join(ROOT, name), join(folder, 'node_modules/lapping', name), { recursive: true });
    }
    return folder;
  }

  test('exports sameIssue alone, without starting the CLI or loading a dependency', () => {
    const program = `import * as lapping from 'lapping';
      import { sameIssue } from 'lapping';
      console.log(Object.keys(lapping).join(), sameIssue('x may be null', 'x can be nil'), sameIssue('bug 1', 'bug 2'));`;
    expect(runNode(['--input-type=module', '--eval', program], consumer())).toBe('sameIssue true false\n');
  });

  test('declares its types', () => {
    const folder = consumer();
    const program = `import { sameIssue } from 'lapping';
      export const same: boolean = sameIssue('a', 'b');
      // @ts-expect-error
      sameIssue('a', 2);`;
    writeFileSync(join(folder, 'use.mts'), program);
    const tsc = join(ROOT, 'node_modules/typescript/bin/tsc');
    expect(runNode([tsc, '--noEmit', '--strict', '--module', 'nodenext', 'use.mts'], folder)).toBe('');
  });
});

describe('the benchmark', () => {
  const script = join(ROOT, 'scripts/bench/same-issue.mjs');

  test('scores a pairs file, leaving out one pull request at a time', () => {
    const folder = temporaryFolder();
    const lines = ['one', 'two'].flatMap((pr) => [
      { pr, a: 'The socket is never closed', b: 'The socket is not closed', same: true },
      { pr, a: '`width` is not validated', b: '`height` is not validated', same: false },
    ]);
    writeFileSync(join(folder, 'pairs.jsonl'), lines.map((line) => `${JSON.stringify(line)}\n`).join(''));
    const output = runNode([script, 'pairs.jsonl'], folder);
    expect(output).toMatch(/^word overlap +precision 0\.500 {2}recall 1\.000/m);
    expect(output).toMatch(/^leave one pull request out +precision 1\.000 {2}recall 1\.000/m);
  });

  test('says what it needs when given no file', () => {
    const { status, stderr } = spawnSync(process.execPath, [script], { env: {}, encoding: 'utf8' });
    expect([status, stderr]).toEqual([2, expect.stringContaining('Expected the path of a pairs file')]);
  });
});
