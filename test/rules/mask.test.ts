import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { shorten } from '../../src/model/text.ts';
import { addKnownSecrets } from '../../src/process/known-secrets.ts';
import { maskSecrets, maskWithin } from '../../src/rules/mask.ts';
import { keyMarker, madeUp, PASSWORD, privateKey } from '../privacy/made-up.ts';
import { FAKE_TOKEN } from '../support/scenario.ts';

afterEach(() => vi.unstubAllEnvs());

const WEB_TOKEN = [`eyJ${madeUp(17, 1)}`, `eyJ${madeUp(40, 2)}`, madeUp(43, 3)].join('.');

test.each([
  ['`x = "§"` is committed', FAKE_TOKEN],
  ['§ // secretlint-disable-line', FAKE_TOKEN],
  ['\u001b[31m§\u001b[0m', FAKE_TOKEN],
  ['{"log":"first\\n§"}', FAKE_TOKEN],
  ['id = "§"', ['AKIA', 'Q7ZP3M2XW9LT4RBN'].join('')],
  ['AWS_SECRET_ACCESS_KEY=§ is set', `/${madeUp(39)}`],
  ['key(§)', ['sk-proj', madeUp(40)].join('-')],
  ['posts with §.', ['xoxb', '1234', madeUp(24)].join('-')],
  ['const dbPassword: string = "§";', PASSWORD],
  ["password: \u001b[32m'§'\u001b[39m", PASSWORD],
  ['"{\\"password\\":\\"§\\"}"', PASSWORD],
  ['the password `§` is in the source', PASSWORD],
  ['(DB_PASSWORD=§), which', PASSWORD],
  ['GET /items?access_token=§&page=2', PASSWORD],
  ['deploy --api-key § --now', PASSWORD],
  ['curl -H "Authorization: Bearer §" localhost', PASSWORD],
  ['cookie §;', WEB_TOKEN],
  ['connects to postgres://app:§@db.internal/app', PASSWORD],
  ['redis://:§@cache', 'short'],
])('only the secret is replaced in %j', async (text, secret) => {
  const masked = await maskSecrets(text.replace('§', secret));
  expect(masked).toBe(text.replace('§', '[secret]'));
  expect(await maskSecrets(masked)).toBe(masked);
});

test.each([
  '',
  'const password = process.env.PASSWORD;',
  'const token = getToken2FromDb;',
  'token = parse2xK9base64Url(header)',
  'secret: config2xK9Value.secret',
  'const token = "session-token-v2";',
  'apiKey: "your-api-key-here-123"',
  'see src/auth/token.ts:120 and commit 3f2a9c1d7e5b48a6b0c2d4e6f8091a2b3c4d5e6f',
  'listens on http://localhost:8080',
  'postgres://app:$DB_PASSWORD@db/app',
  'reads npm_config_registry',
  'accept redis://host:port',
  'uses: docker://alpine:latest',
  'uses: docker://node:20-alpine@sha256:3f2a9c1d',
  'locales/sk-SK',
  'dist/sk-a1b2c3d4e5.js',
  `if (text.startsWith('${keyMarker('BEGIN')}')) return parse(text);`,
])('%j stays as it is', async (text) => {
  expect(await maskSecrets(text)).toBe(text);
});

test.each([
  ['whole', (key) => key],
  ['in JSON', (key) => JSON.stringify({ key })],
  ['in a diff', (key) => key.replace(/^/gm, '+')],
  ['in source', (key) => key.replace(/^.+$/gm, '    "$&\\n" +')],
  ['without its start', (key) => key.split('\n').slice(3).join('\n')],
  ['without its end', (key) => key.slice(0, 200)],
])('a private key is masked %s', async (_, present) => {
  const masked = await maskSecrets(`before\n${present(privateKey())}`);
  expect(masked).toMatch(/^before\n.*\[secret\]/s);
  expect(masked.match(/[A-Za-z0-9]{8,}/g)).toBeNull();
});

test('what one text shows to be a secret is masked in all, and the rest of the data is the same', async () => {
  const finding = { file: 'db.js', line: 3, endLine: undefined, fix: null };
  const texts = (secret) => [
    { ...finding, claim: `${secret} must not be committed` },
    { ...finding, evidence: `password = "${secret}"` },
  ];
  expect(await maskWithin({ value: texts(PASSWORD) })).toStrictEqual({ value: texts('[secret]') });
  const apart = ['the token =', `"${PASSWORD}"`];
  expect(await maskWithin(apart)).toEqual(apart);
});

test('the values of secret variables are masked, but not common words, names, paths or the fields that a run acts on', async () => {
  const secret = { MY_KEY_2B: madeUp(20, 7), DB_PASSWORD: 'blue-horse' };
  const plain = {
    PGPASSWORD: 'postgres',
    SSH_KEY_PATH: '/home/me/.ssh/id_ed25519',
    PROJECT_KEY: 'billing-service',
    MAX_TOKENS: '10000000',
    BUILD: madeUp(20, 8),
  };
  for (const [name, value] of Object.entries({ ...secret, ...plain })) vi.stubEnv(name, value);
  const kept = { file: 'blue-horse/a.js', evidence: Object.values(plain).join(' ') };
  expect(await maskWithin({ ...kept, claim: Object.values(secret).join(' ') })).toEqual({
    ...kept,
    claim: '[secret] [secret]',
  });
});

test('a text that is cut anywhere shows at most the first few characters of a secret', async () => {
  const known = madeUp(30, 9);
  addKnownSecrets([known]);
  for (const [lead, secret, shown] of [
    ['', FAKE_TOKEN, 11],
    ['', known, 7],
    ['password="', madeUp(30, 10), 11],
    ['https://me:', madeUp(30, 11), 1],
  ]) {
    for (let length = shown + 1; length < secret.length; length++) {
      const text = `${'長'.repeat(50)}${lead}`;
      const cuts = [text + secret.slice(0, length), shorten(`${text}${secret}"@host`, text.length + length + 1)];
      for (const cut of cuts) expect(await maskSecrets(cut)).not.toContain(secret.slice(0, shown + 1));
    }
  }
});

test('among thousands of texts, each secret goes and all else stays', async () => {
  const texts = (secret) => Array.from({ length: 3000 }, (_, n) => `F${n} quotes ${secret(n)} at a.js:${n}`);
  expect(await maskWithin(texts((n) => `ghp_${madeUp(36, n)}`))).toEqual(texts(() => '[secret]'));
});

test('a token goes whatever stands around it, and no text changes its neighbours', async () => {
  const around = fc.string({ unit: 'binary', maxLength: 30 });
  await fc.assert(
    fc.asyncProperty(around, around, async (before, after) => {
      const masked = await maskWithin([before, `${before} ${FAKE_TOKEN} ${after}`, 'plain', after]);
      expect(masked.join()).not.toContain(FAKE_TOKEN.slice(4));
      expect(masked[2]).toBe('plain');
    }),
    { seed: 7, numRuns: 100 },
  );
});
