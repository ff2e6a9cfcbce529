import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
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

test.each([
  ['user may be null here', 'user.address may be null here'],
  ['Missing null check on order', 'Missing null check on order.customer'],
  ['config can be undefined', 'config.db can be undefined at startup'],
  ['Possible null dereference of session', 'session.token may be null'],
  ['response.data may be undefined', 'response.data.items may be undefined'],
  ['options is not validated', 'options.port is not validated'],
  [
    'This throws if `config` is undefined because `config.port` is read directly',
    'This throws if `config.db` is undefined because `config.db.port` is read directly',
  ],
  ['account may be nil', 'account.Owner may be nil when it was deleted'],
  ['No null check for the invoice', 'invoice.lines can be null'],
  ['headers is mutated', 'headers.cookie is mutated'],
])('two bugs that differ in blaming an object or its member: %s | %s', (a, b) => {
  expect(sameIssue(a, b)).toBe(false);
});

test.each([
  ['The error from Close is ignored', 'The error from Write is ignored'],
  ['The error from close is ignored', 'The error from write is ignored'],
  ['The error returned by Remove is discarded', 'Error from Send is ignored'],
  ['The return value of Read is not checked', 'The return value of Parse is not checked'],
  ['Missing await on save()', 'Missing await on send()'],
  ['close() is not awaited', 'Missing await on reset()'],
  ['Exceptions from Start are swallowed', 'Exceptions from Stop are silently ignored'],
  ['The result of Lock is ignored', 'The result of Unlock is ignored'],
  ['The error from Close is ignored', 'The error from Release is ignored'],
  ['`items` may be null', '`entries` may be null'],
  ['Missing await on delete()', 'Missing await on remove()'],
  ['Flush errors are ignored', 'Commit errors are ignored'],
  ['Close error is ignored', 'Write error is ignored'],
  ['The err from Marshal is never checked', "Unmarshal's error is ignored"],
])('two bugs that differ in the name: %s | %s', (a, b) => {
  expect(sameIssue(a, b)).toBe(false);
});

test.each([
  ['Missing authentication check on this endpoint', 'Missing authorization check on this endpoint'],
  ['The route does not authenticate the caller', 'No authorization on the route'],
  ['The endpoint is unauthenticated', 'The endpoint has no permission check'],
  ['The token is stored without encryption', 'The token is stored without hashing'],
  ['The counter can overflow', 'The counter can underflow'],
  ['The form is open to CSRF', 'SSRF is possible through the form'],
  ['XSS through the name parameter', 'SQL injection via the name parameter'],
  ['The loop skips the first element', 'Off-by-one: the last element is skipped by the loop'],
  ['The upper bound is not checked', 'Missing check of the lower bound'],
  ['Serialization fails for dates', 'Dates fail on deserialization'],
  ['The request body is not validated', 'Missing validation of the response body'],
  ['Missing auth check lets anonymous users in', 'Missing ownership check lets users edit other accounts'],
  [
    'No authentication is required to call the admin endpoint, so anyone on the network can reach it',
    'No authorization is required to call the admin endpoint, so any signed-in customer can reach it',
  ],
])('two bugs that differ in concepts that only sound alike: %s | %s', (a, b) => {
  expect(sameIssue(a, b)).toBe(false);
});

test.each([
  ['path is not validated, allowing path traversal', 'path is not validated, allowing command injection'],
  ['User input is not escaped, allowing XSS', 'User input is not escaped, allowing SQL injection'],
  ['The URL is not validated, which allows SSRF', 'The URL is not validated, which allows an open redirect'],
  ['name is not sanitized, leading to log injection', 'name is not sanitized, leading to command injection'],
  ['size is not checked, causing an integer overflow', 'size is not checked, causing a division by zero'],
  ['The filename is unchecked, so path traversal is possible', 'Unchecked filename allows shell injection'],
  ['The id is unescaped, enabling LDAP injection', 'The id is unescaped, enabling header injection'],
  ['Unvalidated input leads to a buffer overflow', 'Unvalidated input leads to SQL injection'],
])('two bugs that differ in the consequence: %s | %s', (a, b) => {
  expect(sameIssue(a, b)).toBe(false);
});

test.each([
  ['Race condition when reading the cache', 'Race condition when writing the log file'],
  ['SQL injection through name', 'SQL injection through the sort column'],
  ['Memory leak in the image cache', 'Memory leak in the websocket event listener'],
  ['The lock is not released if send throws', 'The socket is not closed if send throws'],
  ['Off-by-one error in the pagination offset', 'Off-by-one error in the retry counter loop'],
  ['Missing error handling for the database query', 'Missing error handling for the JSON parsing step'],
  ['Hardcoded API key in the client', 'Hardcoded database host name in the client'],
  ['The user id is not validated before the query', 'The user email address is not validated before the query'],
  ['Integer overflow when computing the buffer size', 'Integer overflow when parsing the port number'],
  ['The password is written to the log', 'Logs the session cookie'],
  ['There is a race on the counter', 'The session map has a race condition'],
  ['The file descriptor leaks in the retry loop', 'The socket leaks in the retry loop'],
  ['Missing timeout on the database connection', 'Missing timeout on the HTTP connection'],
  ['Typo in the error message', 'Typo in the variable name'],
])('two bugs that differ in the object: %s | %s', (a, b) => {
  expect(sameIssue(a, b)).toBe(false);
});

test.each([
  [
    'Potential null pointer dereference when the user is not found in the database',
    'Potential null pointer dereference when the session has expired',
  ],
  ['Null dereference when the user is not found', 'Null dereference when the session has expired'],
  ['parse() throws on empty input', 'parse() throws on malformed JSON input'],
  ['total overflows for large inputs', 'total is wrong for negative inputs'],
  ['The upload crashes if the disk is full', 'The upload crashes if the client disconnects midway'],
  ['The connection leaks when the query times out', 'The connection leaks when the pool is resized at runtime'],
  ['When the cart is empty, checkout throws a TypeError', 'When the coupon has expired, checkout throws a TypeError'],
  ['The date is parsed wrongly for leap years', 'The date is parsed wrongly for two-digit months'],
  ['Deadlock when two transfers run in opposite directions', 'Deadlock when the callback takes the lock again'],
  ['Goroutine leak when the context is cancelled', 'Goroutine leak if the channel is full'],
  ['Division by zero if the weights sum to nothing', 'Division by zero if the image has no height'],
  ['Unhandled exception when the file is missing', 'Unhandled exception when the network is down'],
  ['Null pointer dereference if the header is absent', 'NPE when the cache misses'],
  ['Stale data is shown after a profile update', 'Stale data is shown after logout'],
])('two bugs that differ in the condition: %s | %s', (a, b) => {
  expect(sameIssue(a, b)).toBe(false);
});

test.each([
  ['Errors are swallowed by the empty catch block', 'The catch block silently ignores exceptions'],
  ['Password is written to the log', 'Logs the plaintext password'],
  ['The API token is logged', 'The API token ends up in the logs'],
  ['The secret key is printed to the console', 'Logs the secret key'],
  [
    'Off-by-one: loop runs past the end of the array',
    'The loop condition uses <= so it reads one element beyond the array',
  ],
  ['Off-by-one error in the loop bound', 'The loop iterates one time too many'],
  ['The last element is skipped', 'Off-by-one: the loop misses the last item'],
  ['Index out of bounds when i equals length', 'Off-by-one: i can reach length'],
  ['Possible division by zero if count is 0', 'count can be zero, so the division fails'],
  ['Divides by total without checking for zero', 'Division by zero when total is 0'],
  ['ZeroDivisionError when n is 0', 'Division by zero if n is zero'],
  ['Null pointer dereference when the user is not found', 'Crashes with a null dereference if no user exists'],
  ['findUser can return null, which is not checked', 'Missing null check on the result of findUser'],
  ['user.address may be null', 'Missing null check on user.address'],
  ['Reading user.name throws when user is null', 'user may be null here'],
  ['Missing await on save()', 'The promise returned by save() is not awaited'],
  ['The call to flush is not awaited', 'Missing await before flush()'],
  ['fetchData is async but is called without await', 'Missing await on fetchData'],
  ['The file handle is never closed', 'File descriptor leak: the file is opened but not closed'],
  ['The connection leaks on error', 'The connection is not released when an exception is thrown'],
  ['The cache grows without bound', 'Unbounded cache causes a memory leak'],
  [
    'SQL injection: name is concatenated into the query',
    'The query is built by string concatenation with name, allowing SQL injection',
  ],
  ['Command injection through filename', 'filename is passed to the shell unescaped'],
  ['XSS: the comment is rendered without escaping', 'Unescaped comment allows cross-site scripting'],
  ['User input is interpolated into the SQL string', 'SQL injection from unsanitized user input'],
  ['The condition uses || where && is needed', 'Wrong logical operator: should be && instead of ||'],
  ['add() subtracts instead of adding', 'Wrong operator in add(): minus instead of plus'],
  ['The comparison is inverted', 'The comparison is the wrong way round'],
  ['JSON.parse can throw and is not caught', 'No error handling around JSON.parse'],
  ['The promise rejection is not handled', 'Unhandled promise rejection'],
  ['The error from Close is ignored', "Close's error is not checked"],
  ['The error returned by Write is discarded', 'The return value of Write is not checked for errors'],
  ['Exceptions from the request are not caught', 'Missing try/catch around the request'],
  ['The fetch has no timeout', 'The request can hang forever because no timeout is set'],
  ['The retry loop has no backoff', 'Retries happen immediately without any delay or backoff'],
  ['Race condition on counter', 'counter is incremented without a lock, so concurrent updates are lost'],
  ['Use of MD5 for password hashing is insecure', 'Passwords are hashed with weak MD5'],
  ['Negative amounts are accepted', 'amount is not checked for being negative'],
  ['parseInt is called without a radix', 'Missing radix argument to parseInt'],
  ['Input is not validated', 'Missing input validation'],
  ['Missing authentication on this endpoint', 'The endpoint can be called without logging in'],
  ['Missing authorization check on delete', "delete does not check the caller's permissions"],
  ['The loop goes one index too far', 'Off-by-one in the loop'],
  ['The loop should use < rather than <=', 'Off-by-one: the loop uses <= instead of <'],
  ['Dividing by len(scores) fails when scores is empty', 'Division by zero for empty scores'],
  ['rate may be zero, causing a division by zero', 'No guard against a zero rate before dividing'],
  ['profile can be undefined', 'Missing undefined check for profile'],
  ['NullPointerException if customer is null', 'customer is dereferenced without a null check'],
  ['sendEmail is not awaited', 'Forgot to await sendEmail'],
  ['The async write is never awaited', 'Missing await on the write'],
  ['The stream is never closed', 'Resource leak: stream is not closed'],
  ['The socket leaks if connect fails', 'The socket is not closed when connect throws'],
  ['The query is vulnerable to SQL injection', 'SQL injection in the query'],
  ['SQL injection via the id parameter', 'SQL injection through the id argument'],
  ['Shell injection: the branch name reaches exec unquoted', 'Command injection via the branch name'],
  ['The check uses > instead of >=', 'Should be >= rather than >'],
  ['The error is not handled', 'Missing error handling'],
  ['readFile can throw and nothing catches it', 'Unhandled exception from readFile'],
  ['The exception is silently swallowed', 'The catch block ignores the error'],
  ['The response status is not checked', 'Missing check of the HTTP status of the response'],
  ['Race condition on the shared counter', 'Data race on counter'],
  ['Memory leak in the cache', 'The cache leaks memory'],
  ['Missing null check on user', 'user could be None'],
  ['Null dereference when the list is empty', 'Null dereference for an empty array'],
  ['The password is logged', 'Sensitive data exposure: the password appears in the logs'],
  ['Infinite loop when n is negative', 'The loop never terminates for negative n'],
  ['Hardcoded API key', 'The API key is hard-coded in the source'],
  ['Path traversal via filename', 'filename can contain ../ and escape the directory'],
])('an everyday rewording: %s | %s', (a, b) => {
  expect(sameIssue(a, b)).toBe(true);
});

// Floors just under what was measured, so that a change for the worse shows.
test.each([
  ['tuning', 6, 0.68],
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
  'of megabytes of %j, only the first page is read',
  (unit) => {
    const [page, long] = [unit.repeat(2000), unit.repeat(2_000_000)];
    expect(likeness(`first ${long} is not null`, `second ${long}`)).toBe(likeness(`first ${page}`, `second ${page}`));
  },
);

describe('the built package', () => {
  /** A project with lapping installed and only the packages of its schemas and types, so that loading the engine would fail. */
  function consumer() {
    const folder = temporaryFolder();
    for (const name of ['package.json', 'dist']) {
      cpSync(join(ROOT, name), join(folder, 'node_modules/lapping', name), { recursive: true });
    }
    for (const name of ['zod', 'picomatch', 'fastest-levenshtein', 'jsonc-parser', 'commander'])
      symlinkSync(join(ROOT, 'node_modules', name), join(folder, 'node_modules', name));
    return folder;
  }

  test('exports sameIssue, without starting the CLI or loading the engine', () => {
    const program = `import { sameIssue } from 'lapping';
      console.log(sameIssue('x may be null', 'x can be nil'), sameIssue('bug 1', 'bug 2'));`;
    expect(runNode(['--input-type=module', '--eval', program], consumer())).toBe('true false\n');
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
