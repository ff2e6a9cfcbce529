import { expect, test } from 'vitest';
import { FAKE_TOKEN, RUN, Scenario, uncommitted } from '../support/scenario.ts';
import { each, fates, fixingEach, mend, ONE_ROUND, stored } from './support.ts';

const BOM = '\xef\xbb\xbf';
const latin1 = (text) => Buffer.from(text, 'latin1');
const utf16 = (text) => Buffer.from(text, 'utf16le').toString('latin1');
const DIFF_LIKE = '++ b/other.js\n-- a/other.js\ndiff --git a/x b/x\n@@ -1 +1 @@\n\\ No newline at end of file\n';

test('a fix changes no byte but its own, whatever the line ends, the encoding or the look of the lines', async () => {
  // On disk before; what the fixer writes in the copy, if it rewrites the whole file; as stored, if git converts it.
  const cases = {
    'crlf.txt': { disk: 'a\r\nbug\r\n', written: 'a\nfix\n' },
    'mixed.txt': { disk: 'a\r\nb\nbug\r\nc\n' },
    'mixed-rewritten.txt': { disk: 'a\r\nb\nbug\r\nc\n', written: 'a\nb\nfix\nc\n' },
    'bom.txt': { disk: `${BOM}bug\n` },
    'bom-rewritten.txt': { disk: `${BOM}a\r\nbug\r\n`, written: 'a\nfix\n' },
    'latin.txt': { disk: 'caf\xe9\r\nbug' },
    'diff-like.txt': { disk: `${DIFF_LIKE}bug` },
    'forced.bat': { disk: 'a\r\nbug\r\n', blob: 'a\nfix\n' },
    'wide.ps1': { disk: utf16('é bug\n'), after: utf16('é fix\n'), blob: '\xc3\xa9 fix\n' },
  };
  const names = Object.keys(cases);
  const fixes = names.map((name) => [
    name,
    cases[name].written ? { write: { [name]: cases[name].written } } : mend(name),
  ]);
  const script = fixingEach({
    ...Object.fromEntries(fixes),
    'test/new.ps1': { write: { 'test/new.ps1': 'new\n' } },
  });
  const attributes = '*.bat text eol=crlf\n*.ps1 working-tree-encoding=UTF-16LE\n';
  const box = new Scenario({ '.gitattributes': attributes }).agents({ one: script }, ONE_ROUND);
  for (const name of names) box.write({ [name]: latin1(cases[name].disk) });

  const report = await box.lapping(RUN);
  expect([report.verdict, fates(report)]).toEqual(['pass', each([...names, 'test/new.ps1'], 'fixed')]);
  expect(box.calls()[0].files).toEqual(names.toSorted());
  expect(box.calls()[0].diff).toContain(`${DIFF_LIKE}bug`.replace(/^/gm, '+'));
  for (const [name, { disk, after = disk.replace('bug', 'fix'), blob = after }] of Object.entries(cases))
    expect.soft([name, box.read(name, 'latin1'), stored(box, name)]).toEqual([name, after, blob]);
  expect([box.read('test/new.ps1', 'utf16le'), stored(box, 'test/new.ps1')]).toEqual(['new\n', 'new\n']);
  expect(box.status()).toBe('');
});

test('a fix that recodes a Latin-1 file in passing is refused; one that only recodes it, or only drops a BOM, lands', async () => {
  const written = { 'passing.txt': 'café\nfix\n', 'recoded.txt': 'café\nbug\n', 'bom.txt': 'a\n' };
  const fixes = Object.entries(written).map(([name, text]) => [name, { write: { [name]: text } }]);
  const box = new Scenario({ 'half.js': '' }).agents({ one: fixingEach(Object.fromEntries(fixes)) }, ONE_ROUND);
  box.write({ ...each(['passing.txt', 'recoded.txt'], latin1('café\nbug\n')), 'bom.txt': latin1(`${BOM}a\n`) });
  expect(fates(await box.lapping(RUN))).toEqual({
    'passing.txt': expect.stringContaining('encoding'),
    'recoded.txt': 'fixed',
    'bom.txt': 'fixed',
  });
  expect([box.read('passing.txt', 'latin1'), box.read('recoded.txt'), box.read('bom.txt')]).toEqual([
    'café\nbug\n',
    'café\nbug\n',
    'a\n',
  ]);
});

test('a secret is found at its line behind lines that look like a diff, a lone CR or a form feed', async () => {
  const box = uncommitted();
  box.write({
    'diff-like.js': `${DIFF_LIKE}++ '${FAKE_TOKEN}'\n`,
    'breaks.js': `a\rdiff --git a/x b/x\r@@ -1 +1 @@\fb\u2028c\n'${FAKE_TOKEN}'`,
    'quo"te\n@@ -1 +1 @@.js': `'${FAKE_TOKEN}'\r\n`,
  });
  expect((await box.lapping(RUN)).findings.map(({ file, line }) => [file, line])).toEqual([
    ['breaks.js', 2],
    ['diff-like.js', 6],
    ['quo"te\n@@ -1 +1 @@.js', 1],
  ]);
  expect(box.calls()).toEqual([]);
});
