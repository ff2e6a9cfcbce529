import fc from 'fast-check';
import { marked } from 'marked';
import { expect, test } from 'vitest';
import { withoutLocalPaths } from '../../src/report/local-paths.ts';
import { COMMENT_MARKER, renderMarkdown } from '../../src/report/markdown.ts';
import { runs } from '../fuzz/support.ts';
import { fullReport, HOSTILE, PATCH, reported, reportWith } from '../support/reports.ts';

function tokensOf(markdown) {
  const tokens = [];
  marked.walkTokens(marked.lexer(markdown), (token) => tokens.push(token));
  return tokens;
}

/** All that a GFM parser takes for more than text. */
const markupOf = (markdown) =>
  tokensOf(markdown)
    .filter(({ type }) => !['text', 'escape', 'codespan', 'space', 'paragraph'].includes(type))
    .map(({ type, raw }) => (type === 'html' ? raw.trim() : type));

test('the comment starts with its marker and the verdict, and gives every field of a review', () => {
  const comment = renderMarkdown(fullReport());
  expect(comment.startsWith(`${COMMENT_MARKER}\n# lapping: findings\n`)).toBe(true);
  for (const words of [
    '- F2 **major** `src/retry.ts:2-3` (recurring): The loop runs',
    'Raised by: the rule hardcoded-secret',
    'Raised by: one (bug, security)',
    'Suggested fix (refined): Compare with `<`.',
    'raised in 2 earlier runs, first in 20251231-090000000-77aa',
    '<summary>Patch that passed the gate; it also fixes F4</summary>',
    '(uncertain): Retries do not back off.',
    'No patch: the gate held it back',
    '- `bug` (`one`, `scripted-1`): clean, in 3 parts;',
    'Verified: 5 confirmed, 1 uncertain, 1 rejected, 2 deferred',
    'Proposed fixes: 2 unchanged, 1 refined',
  ])
    expect(comment).toContain(words);
  expect(comment).not.toMatch(/patches\/|Not everything fits/);
});

test('a patch comes out of its fence byte for byte, or the comment says that it does not', () => {
  const commentWith = (patch) => renderMarkdown(reportWith({ findings: [reported({ patch })] }));
  expect(`${tokensOf(commentWith(PATCH)).find(({ type }) => type === 'code').text}\n`).toBe(PATCH);
  expect(commentWith(PATCH)).not.toContain('not shown as they are');
  expect(commentWith(PATCH.replaceAll('{\n', '{\r\n'))).toContain('not shown as they are');
});

test('no text in any field adds markup or takes any away', () => {
  const plain = markupOf(renderMarkdown(fullReport()));
  const pieces = fc.constantFrom(
    ...HOSTILE.split(/\s/),
    ...'` `` \\ * _ | ~~ 1. - > www.a.bc a@b.cd <!-- &lt;'.split(' '),
    ' ',
    '\n',
  );
  const holds = (text) => {
    expect(markupOf(renderMarkdown(fullReport((own) => `${text} ${own}`.replaceAll('\n', ' '))))).toEqual(plain);
  };
  holds(HOSTILE);
  fc.assert(
    fc.property(fc.array(pieces, { maxLength: 8 }), (parts) => holds(parts.join(''))),
    runs(150),
  );
});

test.each([
  ['plain', 'word '],
  ['wide', '語😀 '],
  ['escaped', '<*>'],
])('a report of any length fits a comment, keeps what matters most and says what it left out (%s text)', (_, word) => {
  const text = word.repeat(300);
  const nits = Array.from({ length: 2000 }, (_, index) => reported({ id: `N${index}`, severity: 'nit', claim: text }));
  const comment = renderMarkdown(
    reportWith({
      verdict: 'incomplete',
      findings: [reported({ severity: 'critical', patch: PATCH }), ...nits],
      skippedFiles: nits.map(({ id }) => ({ path: `${id}.png`, reason: 'binary' })),
      notes: [word.repeat(30_000)],
      obstacles: nits.slice(0, 50).map(() => ({ message: text, suggestion: text })),
    }),
  );
  expect(Buffer.byteLength(comment)).toBeLessThan(65_536);
  const shown = comment.match(/^- N\d+ /gm).length;
  expect(comment).toMatch(
    new RegExp(`Not everything fits.* Open \\(${2000 - shown} left out.*Notes \\(1 shortened\\)`),
  );
  for (const words of ['has not passed', '+  for (let attempt', '`N4.png` (binary)', '- Note: '])
    expect(comment).toContain(words);
});

test('a long list is folded, unless it is the open findings', () => {
  const many = (outcome) => Array.from({ length: 20 }, (_, index) => reported({ id: `F${index}`, outcome }));
  const comment = renderMarkdown(reportWith({ findings: [...many('open'), ...many('rejected')] }));
  expect(comment).toContain('## Open\n\n- F0');
  expect(comment).toContain('## Rejected\n\n<details><summary>20 items</summary>\n\n- F0');
});

test.each([
  ['reason', 'failed at /app/src/a.js:3 in /app.', 'failed at src/a.js:3 in ..'],
  ['reason', 'see /home/me/.config/x, /application and /srv/app/b', 'see ~/.config/x, /application and /srv/app/b'],
  ['reason', 'kept in /var/tmp/lapping-71-AbCdEfGhIjKl/calls', 'kept in (work directory)/calls'],
  ['claim', 'the route /app/users in /tmp/lapping-71-AbCdEfGhIjKl/copy/a.js', 'the route /app/users in a.js'],
  ['claim', 'it reads /home/me/x', 'it reads ~/x'],
  ['patch', '+cd /app/src /home/me/', '+cd /app/src /home/me/'],
])('in a %s, %j loses the paths of this machine', (field, text, expected) => {
  const folders = [
    ['/app', '.'],
    ['/home/me', '~'],
    ['/', '$TMPDIR'],
  ];
  expect(withoutLocalPaths(reportWith({ findings: [reported({ [field]: text })] }), folders).findings[0][field]).toBe(
    expected,
  );
});
