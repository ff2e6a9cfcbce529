import { generateKeyPairSync } from 'node:crypto';
import { expect, test } from 'vitest';
import { excerptsFrom, excerptsOfPatch } from '../../src/loop/history/excerpts.ts';
import { FAKE_TOKEN, numberedLines } from '../support/scenario.ts';

async function excerpt(text, finding, { path = 'a.js', others = [] } = {}) {
  return (await excerptsFrom([{ path, text, findings: [{ id: 'F1', ...finding }] }, ...others])).get('F1');
}

const shown = (lines) => lines.map(({ number, text, isMarked }) => `${isMarked ? '>' : ''}${number} ${text}`);

test.each([
  [{ line: 5, endLine: 6 }, ['2 line 2', '3 line 3', '4 line 4', '>5 line 5', '>6 line 6', '7 line 7', '8 line 8']],
  [{ line: 1 }, ['>1 line 1', '2 line 2', '3 line 3', '4 line 4']],
])('%j is shown with the lines around it, whatever the line ends', async (finding, expected) => {
  for (const end of ['\n', '\r\n'])
    expect(shown(await excerpt(numberedLines(8).replaceAll('\n', end), finding))).toEqual(expected);
});

test('an excerpt is bounded, and a line past the end or in a credentials file has none', async () => {
  const long = await excerpt(numberedLines(500, { 1: 'x'.repeat(9000) }), { line: 1, endLine: 400 });
  expect([long.length, long[0].text.length]).toEqual([14, 240]);
  expect(await excerpt('a\n', { line: 2 })).toBeUndefined();
  expect(await excerpt('A=b\n', { line: 1 }, { path: '.env' })).toBeUndefined();
});

test('no line of a private key is shown, even where the excerpt holds neither of its markers', async () => {
  const key = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ type: 'pkcs8', format: 'pem' });
  const text = `const key = \`\n${key}\`;\nuse(key);\n`;
  const last = text.split('\n').length - 1;
  expect((await excerpt(text, { line: 14 })).map((line) => line.text)).toEqual(Array(7).fill(null));
  expect(shown(await excerpt(text, { line: last })).slice(1)).toEqual([
    `${last - 2} null`,
    `${last - 1} \`;`,
    `>${last} use(key);`,
  ]);
});

test("a secret's line is withheld, waived or not, and so is the line of a secret finding beside another", async () => {
  const text = `const t = '${FAKE_TOKEN}'; // lapping-allow hardcoded-secret\nlogin('hunter2');\nrun();\n`;
  const findings = [
    { id: 'F1', line: 3 },
    { id: 'F2', line: 2, rule: 'hardcoded-secret' },
  ];
  expect(shown((await excerptsFrom([{ path: 'a.js', text, findings }])).get('F1'))).toEqual([
    '1 null',
    '2 null',
    '>3 run();',
  ]);
});

test('what one file shows to be a secret is masked in another', async () => {
  const value = ['q8Zr', '2LmX', 'w4Tb', '9Kd1'].join('');
  const others = [{ path: 'b.js', text: `const password = '${value}';\n`, findings: [] }];
  expect(shown(await excerpt(`send('${value}');\n`, { line: 1 }, { others }))).toEqual([">1 send('[secret]');"]);
});

test("of a patch's file, only the lines in its hunks are shown", async () => {
  const files = [{ path: 'a.js', text: '\n\n\nkept\nnew\n', patch: '@@ -4 +4,2 @@\n kept\n+new\n' }];
  const excerpts = await excerptsOfPatch(files, [{ id: 'R1', file: 'a.js', line: 5 }]);
  expect(shown(excerpts.get('R1'))).toEqual(['4 kept', '>5 new']);
});
