// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the strings are source code
import { expect, test } from 'vitest';
import { maskSecrets } from '../../src/rules/mask.ts';
import { findSecrets, scanSecrets } from '../../src/rules/secrets.ts';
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

// `§` stands for the value, so that no scanner takes this file for a leak.
test.each([
  ['a.js', 'const password = "§";', 'hunter2secret'],
  ['a.js', 'const password = "§";', 'hunter2'],
  ['a.py', 'password = "§"', 'SuperSecret123'],
  ['a.py', 'PASSWORD = "§"', 'password123'],
  ['a.py', 'password = "§"', 'supersecretpassword'],
  ['a.py', 'password = "§"', 'correct horse battery staple'],
  ['a.py', "config['SECRET_KEY'] = b'§'", 'my-secret-key-123'],
  ['a.py', 'SECRET_KEY = "§"', 'q8_)k(3v!a#u0{_i5%6g[re*7mkg0&z1'],
  ['a.js', "connect({ db_password: '§' })", 'p@ssw0rd!'],
  ['a.js', "auth: { user: 'a', pass: '§' }", 'Winter2024!'],
  ['a.js', 'const password = "§";', 'S3cr3t-Passw0rd'],
  ['a.js', 'const password = "§";', 's3cr3t-pa55word'],
  ['a.ts', 'apiKey = "§"', 'abcd1234efgh5678'],
  ['a.ts', 'const API_KEY: string = "§";', 'sk-1234567890abcdef'],
  ['a.go', 'var dbPwd string = "§"', 'admin123'],
  ['a.rs', 'const PASSWORD: &str = "§";', 'letmein!42'],
  ['a.php', "'password' => '§',", 'qwerty12'],
  ['a.yml', "db_password: '§'", 'p@ssw0rd!'],
  ['a.yml', 'password: §', 'hunter2secret'],
  ['a.properties', 'db.password=§', 'Winter2024'],
  ['src/main/java/com/example/demo/A.java', 'String password = "§";', 'football1'],
  ['example.js', 'password = "§"', 'hunter2'],
  ['a.js', 'const DB_PASSWORD_PROD = "§";', '#Winter2024'],
  ['a.js', 'password = "§"', 'CorrectHorseBatteryStaple'],
  ['a.js', 'password = "§"', 'letmein'],
  ['a.sh', 'DB_PASSWORD=§ ./migrate', 'Winter2024'],
  ['a.py', 'password: Optional[str] = "§"', 'hunter2'],
  ['a.properties', 'spring.datasource.password=§', 'Xk9.mP2vL8qR4'],
  ['app.env', 'DB_PASSWORD=§', 'Xk9&mP2vL8qR4'],
  ...[
    ['A.java', 'static final String API_TOKEN =\n    "§";'],
    ['a.rs', 'const TOKEN: &str = "§";'],
    ['a.go', 'var token string = "§"'],
    ['a.py', 'token: Final[str] = "§"'],
    ['a.py', 'TOKEN = b"§"'],
    ['a.py', 'os.environ["HUB_TOKEN"] = "§"'],
    ['a.py', 'key = os.environ.get("SECRET_KEY", "§")'],
    ['a.js', 'const key = process.env.JWT_SECRET ?? "§";'],
    ['a.js', 'connect("redis://:§@cache.acme.io");'],
    ['a.js', 'send({ Authorization: "Bearer §" });'],
    ['a.json', '"Default": "Server=db;User Id=sa;Password=§;"'],
    ['a.php', 'define("DB_PASSWORD", "§");'],
    ['a.xml', '<password>§</password>'],
    ['app.env', 'SECRET_KEY_BASE=§'],
    ['Dockerfile', 'ENV DB_PASSWORD §'],
  ].map((form) => [...form, RANDOM]),
])('%s: %s is a secret for %s, and is masked', async (path, line, value) => {
  const text = line.replace('§', value);
  expect(await linesWithSecrets(text, path)).toEqual([text.split('\n').length]);
  expect(await maskSecrets(text)).toBe(line.replace('§', '[secret]'));
});

test.each([
  ...[
    ...[
      '',
      'password',
      'changeme',
      'your-password-here',
      '<password>',
      '********',
      'xxxxxxxx',
      'test1234',
      'REPLACE_ME_123',
    ],
    ...[
      '${DB_PASSWORD}',
      '$DB_PASSWORD',
      '%(password)s',
      '{{ vault_1 }}',
      'env:DB_PASSWORD_2',
      'DB_PASSWORD',
      'DB_PASSWORD_2',
    ],
    ...[
      'Password',
      'Password:',
      'Password*',
      'Passwort',
      'Enter your password',
      'must have 8 characters',
      'is too short to use',
    ],
    ...['required', 'required|min:8', 'newPassword', 'password2', 'new_password1', 'current-password', 'user.password'],
    ...['/reset/step2', '#password1', 'argon2id', '^5.1.1', '20/m/ip,5/m/key', 'auth.errors.e401', 'secrets.json'],
  ].map((value) => ['a.js', `const password = "${value}";`]),
  ...['credentials', 'varchar255', '8+chars', 'HMAC-SHA256'].map((value) => ['a.js', `f({ password: "${value}" });`]),
  ...['existingSecret: app-tls-2024', 'imagePullSecret: regcred01', 'proxy_pass: backend01'].map((line) => [
    'a.yml',
    line,
  ]),
  ['a.js', 'f({ renderPass: "shadowMap2D", accessKey: "Ctrl+S", changePassword: "AccountSettingsScreen" });'],
  ['a.js', `const token = "0x${'A0b86991c6'.repeat(4)}";`],
  ['a.md', 'Open /login?token=abcdef&page=12345 now'],
  ['a.md', `postgresql://dbuser:${'secret'}password@database.server.com/app`],
  ['a.py', 'password = os.environ["DB_PASSWORD_2"]'],
  ['a.py', 'password = hunter2secret'],
  ['a.js', 'const value = isSet ? password : "fallback1";'],
  ['a.js', 'const bypass = "route66";'],
  ['a.js', 'if (password === "hunter2") {}'],
  ['a.js', ' * password: "hunter2"'],
  ['a.js', 'connect("postgres://app:app@localhost/app");'],
  ['a.js', 'fetch("https://user:pass@example.com");'],
  ['a.test.js', 'const password = "hunter2";'],
  ['a.py', 'def a():\n    """Use it so:\n\n    a(password="hunter2")\n    """'],
  ['config.example.js', 'password = "hunter2"'],
  ['a.md', 'postgresql://[user[:password]@][host][:port][/dbname]'],
  ['README.md', 'password = "hunter2"'],
  ['locales/de.json', '"password": "Passwort123"'],
])('%s: %s is none', async (path, text) => {
  expect(await linesWithSecrets(text, path)).toEqual([]);
});

test('waived secrets can be listed, whichever comment waives them', async () => {
  const text = ['lapping-allow eval-usage, hardcoded-secret', 'secretlint-disable-line', 'lapping-allow eval-usage']
    .map((comment) => `a = "${FAKE_TOKEN}" // ${comment}`)
    .join('\n');
  const files = [{ path: 'a.js', text }];
  expect((await scanSecrets(files)).flatMap(({ isWaived, line }) => (isWaived ? line : []))).toEqual([1, 2]);
  expect(await findSecrets(files, { honourWaivers: true })).toMatchObject([{ line: 3 }]);
  expect(await findSecrets(files, { honourWaivers: false })).toHaveLength(3);
});
