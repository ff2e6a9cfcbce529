import { expect, test } from 'vitest';
import { findSecrets } from '../../src/rules/secrets.ts';
import { FAKE_TOKEN } from '../support/scenario.ts';

async function linesWithSecrets(text, path = 'src/a.js') {
  const lines = text.split('\n');
  const patch = `--- /dev/null\n+++ b/a\n@@ -0,0 +1,${lines.length} @@\n${lines.map((line) => `+${line}\n`).join('')}`;
  return (await findSecrets([{ path, text, patch }], { honourWaivers: true })).map(({ line }) => line);
}

// Made up, and joined here so that no scanner takes this file for a leak.
const keyMarker = (word) => ['-----', word, ' RSA PRIVATE', ' KEY-----'].join('');

test.each([
  `x = "${FAKE_TOKEN}"`,
  `id = "${['AKIA', 'Q7ZP3M2XW9LT4RBN'].join('')}"`,
  `const dbPassword = "${['q8Zr2L', 'x9Vb4Nt7'].join('')}";`,
  `url = "${['postgres://app', 'q8Zr2Lx9Vb4@db.internal/app'].join(':')}"`,
  `${keyMarker('BEGIN')}\n${`MIIE${'q8Zr2Lx9Vb4N'.repeat(5)}\n`.repeat(3)}${keyMarker('END')}`,
])('secret %# is found on its line', async (text) => {
  expect(await linesWithSecrets(`// first\n${text}`)).toEqual([2]);
});

test.each([
  'const password = process.env.PASSWORD;',
  'apiKey: "your-api-key-here-123"',
  'token = "{{vault_token_2Xq}}"',
  'const token = "session-token-v2";',
  'id = "AKIAIOSFODNN7EXAMPLE"',
  `// lapping-allow hardcoded-secret: revoked\nx = "${FAKE_TOKEN}"`,
])('line %# is none', async (text) => {
  expect(await linesWithSecrets(text)).toEqual([]);
});

test("a waiver at the end of a line does not cover the next line's secret", async () => {
  expect(await linesWithSecrets(`a = "${FAKE_TOKEN}" // lapping-allow hardcoded-secret\nb = "${FAKE_TOKEN}"`)).toEqual([
    2,
  ]);
});
