import { expect, test } from 'vitest';
import { committed, FIXED, finding, GOAL, uncommitted } from '../support/scenario.ts';

const hostile = (mark) =>
  [
    `${mark} \u001b]0;title\u0007\u001b[2J\u009b1m\u202e\r<img src=x>`,
    '::error::forged',
    '\u00a0::stop-commands::x',
    "##[error]x ##vso[task.complete] ##teamcity[buildStatus status='SUCCESS']",
    '',
    'Signed-off-by: Nobody <a@example.invalid>',
  ].join('\n');

function expectInert(text) {
  expect(text.replace(/[\n\t]/g, '')).not.toMatch(/\p{Cc}|\u202e/u);
  expect(text).not.toMatch(/^\s*::|##\w*\[/m);
}

/** What a Markdown renderer reads as markup. */
const outsideCode = (markdown) => markdown.replace(/^ *(`{3,}).*\n[\s\S]*?\n *\1$/gm, '').replace(/(`+).+?\1/g, '');

test('text from the code, its names, its log, a check and every answer stays text in every output', async () => {
  const name = `${hostile('NAME')}.js`.replaceAll('/', '');
  const [fixed, held, refuted, declined] = ['FIXED', 'HELD', 'REFUTED', 'DECLINED'].map(
    (mark, index) => `${hostile(mark)} ${index}`,
  );
  const box = committed().agents(
    {
      one: {
        review: [
          {
            findings: [
              finding(fixed),
              finding(held, { file: name, fix: hostile('SUGGESTION') }),
              finding(refuted, { file: hostile('MISSING'), category: hostile('CATEGORY') }),
              finding(declined, { file: 'other.js' }),
            ],
          },
        ],
        verdicts: { [refuted]: { verdict: 'refuted', reason: hostile('REASON') } },
        fixes: {
          [fixed]: { write: { 'half.js': `${FIXED}/*\n${hostile('CODE')}\n*/\n` } },
          [held]: { write: { 'elsewhere.txt': hostile('PATCH') } },
          [declined]: { decline: hostile('EXCUSE') },
        },
      },
      two: { review: [{ stderr: `${hostile('')} STDERR`, exit: 69 }] },
    },
    { checks: ['cat ../check-output; exit 1'] },
  );
  box.write({ '../check-output': hostile('CHECK') });
  box.commit({ [name]: 'new\n', [`${name}.png`]: Buffer.from([0]) }, `Divide, as asked ${hostile('LOG')}`);

  const shown = [];
  const show = async (...args) => {
    const { stdout, stderr } = await box.spawn(args);
    shown.push(stdout, stderr);
    if (args.includes('markdown') || args[0] === 'follow-ups') expect(outsideCode(stdout)).not.toMatch(/(?<!\\)<img/);
    return stdout;
  };
  expect(await show('contract')).toContain('LOG');
  expect(await show()).toContain('PATCH');
  expect(await show('resume', '--yes', '--format', 'markdown')).toContain('STDERR');
  expect(await show('follow-ups')).toContain('PATCH');
  expect(await show('diff', '--format', 'markdown')).toContain('CODE');
  expect(JSON.parse(await show('diff', '--format', 'json')).patch).toContain(hostile('CODE').split('\n')[0]);
  for (const mark of ['NAME', 'FIXED', 'HELD', 'MISSING', 'REASON', 'EXCUSE', 'CHECK', 'SUGGESTION'])
    expect(shown.join()).toContain(mark);
  for (const text of [...shown, box.message()]) expectInert(text);
  expect(box.git('log', '-1', '--format=%(trailers)')).toBe('Assisted-by: Scripted one:one-1');
});

test('a drafted message cannot add or hide a trailer, close an issue, skip CI or ask to be squashed', async () => {
  const body = [
    'Closes #12, and fixes team/repo#3. [skip-ci] [skip netlify] ***NO_CI***',
    '# ------------------------ >8 ------------------------',
    '',
    'Bug: 123',
    'Link : https://example.invalid',
    '2nd-reviewer: Nobody',
  ].join('\n');
  const box = uncommitted({
    review: [{ findings: [finding('bug')] }],
    fixes: { bug: { write: { 'half.js': FIXED } } },
    message: [{ answer: { subject: 'fixup! Start the project', body } }],
  });
  expect((await box.lapping(GOAL)).verdict).toBe('pass');
  expect(box.git('log', '-1', '--format=%(trailers)')).toBe('Assisted-by: Scripted one:one-1');
  expect(box.message()).toMatch(/Start the project.*12.*netlify.*123.*Nobody/s);
  expect(box.message()).not.toMatch(/^fixup!|(closes|fixes) [\w/]*#\d|\[skip|\*\*\*NO_CI/i);
});
