import { mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { findRoleText } from '../../src/config/role-text.ts';
import { matchPaths } from '../../src/model/paths.ts';
import { Sandbox } from '../support/sandbox.ts';

afterEach(() => vi.unstubAllEnvs());

const agent = (name, text) => `---\nname: ${name}\ndescription: |\n  name: other\n---\n\n${text}\n`;

/** Paths that start with `~` are in the user's home. */
function setUp(files, links = {}) {
  const box = new Sandbox();
  vi.stubEnv('HOME', box.home);
  vi.stubEnv('CLAUDE_CONFIG_DIR', undefined);
  const place = (path) => box.path(path.replace(/^~/, box.home));
  for (const [path, content] of Object.entries(files)) box.write({ [place(path)]: content });
  for (const [path, target] of Object.entries(links)) {
    mkdirSync(dirname(place(path)), { recursive: true });
    symlinkSync(place(target), place(path));
  }
  const isPrivate = matchPaths(['secret', '.claude/agents/hidden']);
  return { box, find: (name, isNamed = false) => findRoleText({ root: box.root, name, isNamed, isPrivate }) };
}

test("the project's agent comes before the user's, and subfolders count", () => {
  const { find } = setUp({
    '.claude/agents/team/coder.md': 'Ours.',
    '~/.claude/agents/coder.md': agent('coder', 'Mine.'),
    '~/.claude/agents/a/b.md': agent('reviewer', 'Be strict.\n\n---\n\nAnd fair.'),
  });
  expect(find('coder')).toEqual({ source: '.claude/agents/team/coder.md', text: 'Ours.' });
  expect(find('reviewer')).toEqual({ source: '~/.claude/agents/a/b.md', text: 'Be strict.\n\n---\n\nAnd fair.' });
  expect(find('other')).toBeUndefined();
});

test.each(['coder', '"coder"', "'coder'", 'coder  # the builder'])('name: %s comes before a file name', (name) => {
  const { find } = setUp({
    '.claude/agents/coder.md': agent('old', 'No.'),
    '.claude/agents/z.md': agent(name, 'Yes.'),
  });
  expect(find('coder').text).toBe('Yes.');
});

test('a file saved on Windows is read', () => {
  const content = Buffer.from(`\uFEFF${agent('coder', 'One.\nTwo.').replaceAll('\n', '\r\n')}`, 'utf16le');
  expect(setUp({ '.claude/agents/a.md': content }).find('coder').text).toBe('One.\nTwo.');
});

test('CLAUDE_CONFIG_DIR takes the place of ~/.claude', () => {
  const { box, find } = setUp({ '~/.claude/agents/coder.md': 'No.', '~/moved/agents/coder.md': 'Yes.' });
  vi.stubEnv('CLAUDE_CONFIG_DIR', join(box.home, 'moved'));
  expect(find('coder')).toEqual({ source: '~/.claude/agents/coder.md', text: 'Yes.' });
});

test('a huge file, a broken link and a loop of links do not stop the search', () => {
  const { find } = setUp(
    { '.claude/agents/big.md': 'x'.repeat(2 ** 21), '.claude/agents/z/coder.md': 'Found.' },
    { '.claude/agents/broken.md': 'nowhere', '.claude/agents/loop': '.claude/agents' },
  );
  expect(find('coder').text).toBe('Found.');
  expect(() => find('big', true)).toThrow('larger than 1 MB');
});

test.each([
  ['~/notes.md', 'outside the repository'],
  ['secret/notes.md', 'private'],
  ['.env', 'not Markdown'],
])("a project's link to %s is not used", (target, reason) => {
  const { box, find } = setUp({ [target]: 'Not for a model.' }, { '.claude/agents/coder.md': target });
  expect(find('coder')).toBeUndefined();
  expect(() => find('coder', true)).toThrow(reason);
  box.write({ [join(box.home, '.claude/agents/coder.md')]: 'Mine.' });
  expect(find('coder').text).toBe('Mine.');
});

test('a private file is not used, nor a folder that links out of the repository', () => {
  expect(setUp({ '.claude/agents/hidden/coder.md': 'No.' }).find('coder')).toBeUndefined();
  expect(setUp({ '~/out/agents/coder.md': 'No.' }, { '.claude': '~/out' }).find('coder')).toBeUndefined();
});

test("links within the repository are followed, and the user's anywhere", () => {
  const { find } = setUp(
    { 'docs/role.md': 'Shared.', '~/dotfiles/role.txt': 'Mine.' },
    { '.claude/agents/coder.md': 'docs/role.md', '~/.claude/agents/reviewer.md': '~/dotfiles/role.txt' },
  );
  expect([find('coder').text, find('reviewer').text]).toEqual(['Shared.', 'Mine.']);
});

test('a named agent that is missing or empty is an error that lists the usable names', () => {
  const { find } = setUp({
    '.claude/agents/a.md': agent('tidy', 'Tidy.'),
    '.claude/agents/empty.md': agent('empty', ''),
    '.claude/agents/hidden/b.md': agent('unlisted', 'No.'),
    '~/.claude/agents/strict.md': 'Strict.',
  });
  const listing = (message) =>
    expect.objectContaining({
      message: expect.stringContaining(message),
      suggestion: expect.stringContaining('one of strict, tidy, or'),
    });
  expect(find('empty')).toBeUndefined();
  expect(() => find('empty', true)).toThrow(listing('has no instructions'));
  expect(() => find('coder', true)).toThrow(listing('no agent "coder"'));
});
