import { createTwoFilesPatch } from 'diff';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { changedLines } from '../../src/diff/hunks.ts';
import { diffOf, textOf } from '../../src/diff/patch/known-lines.ts';
import { netChange } from '../../src/diff/patch/net-change.ts';
import { readPatch } from '../../src/diff/patch/read-patch.ts';
import { LappingError } from '../../src/model/error.ts';
import { Sandbox } from '../support/sandbox.ts';
import { numberedLines } from '../support/scenario.ts';

const filesOf = (text) => netChange(readPatch(text, 'x.patch'), 'x.patch');

/** Each file's added lines as `number:text`, or what else it is. */
const read = (text) =>
  Object.fromEntries(
    filesOf(text).map(({ path, isBinary, isDeleted, lines }) => {
      const added = changedLines(diffOf(lines)).flatMap(({ kind, number, text }) =>
        kind === 'added' ? `${number}:${text}` : [],
      );
      return [path, isBinary ? 'binary' : isDeleted ? 'deleted' : added];
    }),
  );

const HUNK = '@@ -1,2 +1,3 @@\n one\n+new\n two\n';
const PLAIN = `--- a/f.js\n+++ b/f.js\n${HUNK}`;
const GIT = `diff --git a/f.js b/f.js\nindex 1111111..2222222 100644\n${PLAIN}`;

test('every spelling that git has for one change reads the same', () => {
  const box = new Sandbox({
    ...{ 'a/long.txt': numberedLines(40), 'old name.txt': 'moved\n'.repeat(30), 'gone.txt': 'gone\n' },
    ...{ 'run.sh': 'run\n', 'dos.txt': 'one\r\n', 'logo and icon.png': '\0old' },
  });
  const lookalikes = ['++ b/other', 'diff --git a/x b/x', '@@ -1 +1 @@', '-- '];
  box.write({
    'a/long.txt': numberedLines(40, { 3: lookalikes.join('\n'), 30: 'late' }),
    ...{ 'old name.txt': null, 'new b/name.txt': `${'moved\n'.repeat(30)}no end`, 'gone.txt': null },
    ...{ 'dos.txt': 'one\r\ntwo\r\n', 'logo and icon.png': '\0new', 'caf\u00e9 "1"\t.js': 'x\n', 'empty file': '' },
  });
  box.git('add', '--all');
  box.git('update-index', '--chmod=+x', 'run.sh');
  box.git('commit', '--message', 'Change\n\n- a list\n+ and more\n--- a rule');
  const expected = {
    'a/long.txt': [...lookalikes.map((line, index) => `${index + 3}:${line}`), '33:late'],
    ...{ 'new b/name.txt': ['31:no end'], 'gone.txt': 'deleted', 'run.sh': [], 'dos.txt': ['2:two'] },
    ...{ 'logo and icon.png': 'binary', 'caf\u00e9 "1"\t.js': ['1:x'], 'empty file': [] },
  };
  const diff = ['diff', 'HEAD~', 'HEAD'];
  for (const command of [
    ...[[], ['--no-prefix'], ['-U0'], ['-U50'], ['--binary'], ['--color=always'], ['-D']].map((flags) => [
      ...diff,
      ...flags,
    ]),
    ['-c', 'diff.mnemonicPrefix=true', 'diff', '--cached', 'HEAD~'],
    ['-c', 'core.quotePath=false', '-c', 'diff.suppressBlankEmpty=true', ...diff],
    ['show', '--stat', '--patch', '--color=always'],
    ['format-patch', '--stdout', '-1', '--cover-letter'],
    ['format-patch', '--stdout', '-1', '--attach'],
  ]) {
    const patch = `${box.git(...command)}\n`;
    expect(read(patch), command.join(' ')).toEqual(expected);
    expect(read(patch.replace(/\r?\n/g, '\r\n')), `${command.join(' ')} with CRLF`).toEqual(expected);
  }
});

test('a patch that was pasted with padded lines keeps its names', () => {
  const patch = `${GIT}\nBinary files a/x.png and b/x.png differ\n${PLAIN.replaceAll('f.js', 'g.js')}`;
  expect(read(patch.replaceAll('\n', '  \n'))).toEqual({ 'f.js': ['2:new  '], 'x.png': 'binary', 'g.js': ['2:new  '] });
});

test('a series gives the lines of the files at its end, in either order', () => {
  const box = new Sandbox({ 'f.txt': numberedLines(40) });
  box.commit({ 'f.txt': numberedLines(40, { 20: 'taken back', 30: 'stays' }), 'brief.txt': 'brief\n' }, 'One');
  box.commit({ 'f.txt': numberedLines(40, { 1: 'top\nline 1', 20: 'better', 30: 'stays' }), 'brief.txt': null }, 'Two');
  box.git('mv', 'f.txt', 'g.txt');
  box.git('commit', '--message', 'Three');
  for (const command of [
    ['format-patch', '--stdout', '-3'],
    ['log', '-p', '-3'],
    ['log', '-p', '-3', '--oneline'],
  ])
    expect(read(box.git(...command)), command.join(' ')).toEqual({ 'g.txt': ['1:top', '21:better', '31:stays'] });
});

test('however a file is edited in turn, each known line has its final number and no new line is missed', () => {
  const edit = fc.record({ at: fc.nat(40), removed: fc.nat(3), added: fc.nat(3) });
  fc.assert(
    fc.property(fc.array(fc.array(edit, { maxLength: 4 }), { maxLength: 5 }), fc.nat(3), (commits, context) => {
      let [text, serial, series] = [numberedLines(40), 0, ''];
      for (const edits of commits) {
        const lines = text.split(/(?<=\n)/);
        for (const { at, removed, added } of edits)
          lines.splice(at, removed, ...Array.from({ length: added }, () => `new ${serial++}\n`));
        if (lines.join('') !== text) series += createTwoFilesPatch('f', 'f', text, lines.join(''), '', '', { context });
        text = lines.join('');
      }
      const final = text.split('\n');
      const [file = { lines: [] }] = filesOf(series);
      for (const [index, line] of textOf(file.lines).split('\n').entries()) if (line) expect(line).toBe(final[index]);
      expect(read(series).f ?? []).toEqual(
        final.flatMap((line, index) => (line.startsWith('new') ? `${index + 1}:${line}` : [])),
      );
    }),
    { seed: 5, numRuns: 400 },
  );
});

test.each([
  ['old/src/f.js\t2024-01-01 10:00:00.000 +0000', 'new/src/f.js\t2024-01-02 10:00:00.000 +0000', 'src/f.js'],
  ['src/f.js.orig', 'src/f.js', 'src/f.js'],
  ['src/f.js\t(revision 3)', 'src/f.js\t(working copy)', 'src/f.js'],
  ['"old/my f.js"\t2024-01-01', '"new/my f.js"\t2024-01-01', 'my f.js'],
  ['f.js    2024-01-01 10:00:00 +0100', 'f.js    2024-01-02 10:00:00 +0100', 'f.js'],
  ['./src/f.js', '-', 'src/f.js'],
  ['a/f.js', 'b/g.js', 'g.js'],
  ['../../etc/f.js', '../../etc/f.js', 'etc/f.js'],
])('a plain diff from %j to %j is about %s', (old, now, path) => {
  expect(read(`--- ${old}\n+++ ${now}\n${HUNK}`)).toEqual({ [path]: ['2:new'] });
});

test.each([
  ['prose', 'Dear all,\nhere it is.\n', 'holds no unified diff'],
  ['a diff without -u', '1a2\n> new\n', 'holds no unified diff'],
  ['a context diff', `${PLAIN}*** a\n--- b\n***************\n*** 1 ****\n`, 'context diff'],
  ['a combined diff', `${GIT}diff --cc g.js\n`, 'line 9: this is the combined diff'],
  ['a hunk alone', HUNK, 'no file header'],
  ['a hunk with no numbers', PLAIN.replace('-1,2 +1,3 @@', '@@'), 'no line numbers'],
  ['more lines than are counted', `${PLAIN}+eval(x)\n`, 'more lines than'],
  ['fewer lines than are counted', GIT.replace('+new\n', '') + GIT, 'cut off or damaged'],
  ['a line that a mail program wrapped', PLAIN.replace('+new', '+new\nwrapped'), 'cut off or damaged'],
  ['overlapping hunks', PLAIN + HUNK, 'overlaps'],
  ['a diff by words', '--- f\n+++ f\n@@ -1 +1 @@\n  [-a-]{+b+}\n', 'changes no line'],
  ['an encoded mail', `Content-Transfer-Encoding: quoted-printable\n\n${GIT}`, 'encoded'],
  ['a file that diff left out', `${PLAIN}Only in b: new.js\n`, 'leaves out its content'],
  ['a folder that diff left out', `${PLAIN}Common subdirectories: a/src and b/src\n`, 'leaves out its content'],
  [
    'a file that became a folder',
    `File a/lib is a regular file while file b/lib is a directory\n${PLAIN}`,
    'leaves out',
  ],
  ['patches that do not follow each other', GIT + GIT, 'do not follow each other'],
])('%s is refused', (_, text, words) => {
  expect(() => read(text)).toThrow(words);
});

test('a patch that is cut anywhere but at the end of a hunk is refused', () => {
  const second = GIT.replaceAll('f.js', 'g.js');
  for (let length = 'diff'.length; length < second.lastIndexOf(' two'); length++)
    expect(() => read(GIT + second.slice(0, length)), second.slice(0, length)).toThrow(LappingError);
});

test('damage to a patch gives a reading or a clear error, and never a crash', () => {
  const pieces = [...GIT.split('\n'), '', '-one', '\\ No newline', '@@ -0,0 +1 @@', '@@ -9 +1 @@', '@@ -1 +0,0 @@'];
  const more = ['rename from f.js', 'rename to "\\303', 'new file mode 100644', '+++ /dev/null', 'commit 1234567'];
  const change = fc.tuple(fc.nat(16), fc.nat(2), fc.constantFrom(...pieces, ...more));
  fc.assert(
    fc.property(fc.array(change, { maxLength: 4 }), (changes) => {
      const lines = (GIT + PLAIN.replace('-1,2 +1,3', '-7,2 +7,3')).split('\n');
      for (const [at, removed, line] of changes) lines.splice(at, removed, line);
      try {
        for (const file of filesOf(lines.join('\n'))) {
          const text = textOf(file.lines).split('\n');
          for (const line of changedLines(diffOf(file.lines)))
            if (line.kind === 'added') expect(text[line.number - 1]).toBe(line.text);
        }
      } catch (error) {
        if (!(error instanceof LappingError)) throw error;
      }
    }),
    { seed: 5, numRuns: 3000 },
  );
});
