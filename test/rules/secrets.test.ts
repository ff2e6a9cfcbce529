import { expect, test } from 'vitest';
import { findSecrets } from '../../src/rules/secrets.ts';
import { FAKE_TOKEN } from '../support/scenario.ts';

async function linesWithSecrets(text, path = 'src/a.js') {
  const lines = text.split('\n');
  const patch = `--- /dev/null\n+++ b/a\n@@ -0,0 +1,${lines.length} @@\n${lines.map((line) => `+${line}\n`).join('')}`;
  return (await findSecrets([{ path, text, patch }], { honourWaivers: true })).map(({ line }) => line);
}

// Made up, and joined here so that no scanner takes this file for a leak.
const RANDOM = ['9fK2mQ7zR4', 'vB8nL1wT6y'].join('');
const keyMarker = (word) => ['-----', word, ' RSA PRIVATE', ' KEY-----'].join('');

test.each([
  `x = "${FAKE_TOKEN}"`,
  `id = "${['AKIA', 'Q7ZP3M2XW9LT4RBN'].join('')}"`,
  `const dbPassword = "${['q8Zr2L', 'x9Vb4Nt7'].join('')}";`,
  `url = "${['postgres://app', 'q8Zr2Lx9Vb4@db.internal/app'].join(':')}"`,
  `${keyMarker('BEGIN')}\n${`MIIE${'q8Zr2Lx9Vb4N'.repeat(5)}\n`.repeat(3)}${keyMarker('END')}`,
  `${keyMarker('BEGIN').replace('RSA', 'EC')}\n${RANDOM.repeat(3)}\n${keyMarker('END').replace('RSA', 'EC')}`,
  `password := "${RANDOM}"`,
  `password = "${['Tr0ub4dor', '3xK9pQz'].join('$')}"`,
  `key("${['sk-proj', RANDOM.repeat(2)].join('-')}")`,
  `key("${['AI', 'za', RANDOM.repeat(2).slice(0, 35)].join('')}")`,
])('secret %# is found on its line', async (text) => {
  expect(await linesWithSecrets(`// first\n${text}`)).toEqual([2]);
});

test.each([
  'const password = process.env.PASSWORD;',
  'apiKey: "your-api-key-here-123"',
  'token = "{{vault_token_2Xq}}"',
  'const token = "session-token-v2";',
  'id = "AKIAIOSFODNN7EXAMPLE"',
  'token = "Base64EncodedValue"',
  'const secret = sha256OfThe2Parts;',
  `if (text.startsWith('${keyMarker('BEGIN')}')) {`,
  `// lapping-allow hardcoded-secret: revoked\nx = "${FAKE_TOKEN}"`,
])('line %# is none', async (text) => {
  expect(await linesWithSecrets(text)).toEqual([]);
});

test("a waiver at the end of a line does not cover the next line's secret", async () => {
  expect(await linesWithSecrets(`a = "${FAKE_TOKEN}" // lapping-allow hardcoded-secret\nb = "${FAKE_TOKEN}"`)).toEqual([
    2,
  ]);
});

test('outside a programming language a value needs no quotes', async () => {
  const text = `export API_KEY=${RANDOM}\n- DB_PASSWORD=${RANDOM}\npassword: ${RANDOM}\nTOKEN=$GITHUB_TOKEN_2\nsecret: tls-cert-v2-prod`;
  expect(await linesWithSecrets(text, 'deploy.yml')).toEqual([1, 2, 3]);
});
