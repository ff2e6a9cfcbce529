import { chmodSync, readdirSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { applyWrites } from '../../src/git/writes.ts';
import { Journal } from '../../src/journal/journal.ts';
import { Sandbox } from '../support/sandbox.ts';
import { BUGGY, FIXED, fixing, RUN, uncommitted } from '../support/scenario.ts';

const crlf = (text) => text.replaceAll('\n', '\r\n');

test.each([
  ['stored with CRLF', () => {}, crlf(FIXED)],
  ['converted by core.autocrlf', (box) => box.git('config', 'core.autocrlf', 'true'), FIXED],
  ['normalised on the way in only', (box) => box.write({ '.git/info/attributes': '* text=auto\n' }), FIXED],
])('a file %s keeps its line ends and its permissions, though the fixer wrote LF', async (_, arrange, stored) => {
  const box = uncommitted(fixing());
  arrange(box);
  box.write({ 'half.js': crlf(BUGGY) });
  chmodSync(box.path('half.js'), 0o600);
  expect((await box.lapping(RUN)).verdict).toBe('pass');
  expect(box.read('half.js')).toBe(crlf(FIXED));
  expect(statSync(box.path('half.js')).mode & 0o777).toBe(0o600);
  expect(box.git('cat-file', '-s', 'HEAD:half.js')).toBe(String(stored.length));
  expect(box.status()).toBe('');
});

test('Latin-1 with no final newline keeps every byte that the fix did not touch', async () => {
  const box = uncommitted(fixing({ replace: [['half.js', '/ 3', '/ 2']] }));
  box.write({ 'half.js': Buffer.from('// café\nn / 3', 'latin1') });
  await box.lapping(RUN);
  expect(box.read('half.js', 'latin1')).toBe('// café\nn / 2');
});

test('a fix that damages a Latin-1 file by reading it as UTF-8 is refused', async () => {
  const box = uncommitted(fixing({ write: { 'half.js': '// caf\uFFFD\nn / 2' } }));
  box.write({ 'half.js': Buffer.from('// café\nn / 3', 'latin1') });
  expect((await box.lapping(RUN)).findings[0].reason).toContain('encoding');
  expect(box.read('half.js', 'latin1')).toBe('// café\nn / 3');
});

test("a new file never overwrites one of the user's that the run left out", async () => {
  const box = uncommitted(fixing({ write: { 'test/a.js': 'theirs\n' } }));
  box.write({ 'test/a.js': 'mine\n' });
  expect((await box.lapping([...RUN, '--', 'half.js'])).findings).toMatchObject([
    { outcome: 'open', reason: expect.stringContaining('already exists') },
  ]);
  expect(box.read('test/a.js')).toBe('mine\n');
});

test('a filtered file is committed through its filter', async () => {
  const box = uncommitted({}, { files: { '.gitattributes': '*.vault filter=crypt\n' } });
  box.git('config', 'filter.crypt.clean', 'tr a-z n-za-m');
  box.write({ 'a.vault': 'plain\n' });
  await box.lapping(RUN);
  expect(box.git('show', 'HEAD:a.vault')).toBe('cynva');
  expect(box.calls()[0].diff).not.toContain('plain');
  expect(box.read('a.vault')).toBe('plain\n');
});

function threeWrites() {
  const box = new Sandbox();
  const saved = new Journal('run', box.path('../saved'));
  box.write({ 'gone/old': 'old', a: 'a1', b: 'b1' });
  const write = (path, before, after) => ({
    path,
    before: saved.save(before),
    after: after && saved.save(after),
    permissions: 0o644,
  });
  const writes = [write('gone/old', 'old', null), write('a', 'a1', 'a2'), write('b', 'b1', 'b2')];
  return { box, apply: () => applyWrites(box.root, saved, writes) };
}

test('a landing that meets an unexpected file is taken back whole', () => {
  const { box, apply } = threeWrites();
  box.write({ b: 'typed' });
  expect(apply()).toBe('b');
  expect(['gone/old', 'a', 'b'].map((path) => box.read(path))).toEqual(['old', 'a1', 'typed']);
});

test('a landing that died halfway is completed by doing it again', () => {
  const { box, apply } = threeWrites();
  box.write({ a: 'a2' });
  expect(apply()).toBeUndefined();
  expect([box.read('a'), box.read('b'), readdirSync(box.root).sort()]).toEqual(['a2', 'b2', ['.git', 'a', 'b']]);
});
