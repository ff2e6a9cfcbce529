// Installs the package as a user would, from the registry's real dependencies, and uses it far from this checkout.
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { execa } from 'execa';
import { parse } from 'jsonc-parser';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { outcomes } from '../support/sandbox.ts';
import { FAKE_TOKEN, FIXED, finding, RUN, uncommitted } from '../support/scenario.ts';

const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));
const REACHING_THE_REGISTRY = /^(PATH|HOME|TMPDIR|(HTTPS?|NO)_PROXY|NODE_EXTRA_CA_CERTS|npm_config_registry)$/i;

const folder = realpathSync(mkdtempSync(join(tmpdir(), 'lapping-install-')));
const source = join(folder, 'source');
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => REACHING_THE_REGISTRY.test(name)));
const npm = (args, cwd = folder, more = {}) =>
  execa('npm', [...args, '--prefer-offline'], { cwd, env: { ...env, ...more }, extendEnv: false });
const watching = (prefix) => ({
  NODE_OPTIONS: `--require ${JSON.stringify(fileURLToPath(new URL('watch-prefix.cjs', import.meta.url)))}`,
  WATCHED_PREFIX: prefix,
  WATCH_LOG: `${prefix}.log`,
});
let tarball = '';

beforeAll(async () => {
  const { stdout } = await execa('git', ['ls-files', '-z', '-co', '--exclude-standard'], { cwd: CHECKOUT });
  for (const path of stdout.split('\0').filter((each) => each && existsSync(join(CHECKOUT, each))))
    cpSync(join(CHECKOUT, path), join(source, path));
  const git = execa({ cwd: source, env: { PATH: env.PATH, HOME: folder }, extendEnv: false });
  await git`git init --quiet`;
  await git`git add --all`;
  await git`git -c user.name=Test -c user.email=test@example.invalid commit --quiet --message Source`;
  await npm(['pack', '--pack-destination', folder], CHECKOUT);
  tarball = join(folder, `${readdirSync(folder).find((name) => name.endsWith('.tgz'))}`);
});
afterAll(() => rmSync(folder, { recursive: true, force: true }));

describe.each([
  ['a tarball', () => [tarball]],
  ['a git URL', () => [`git+file://${source}`]],
])(`installed from %s, on Node ${process.versions.node}`, (name, from) => {
  const prefix = join(folder, name);
  beforeAll(() => npm(['install', '--global', '--prefix', prefix, ...from()], folder, watching(prefix)));

  function withInstalled(box) {
    box.addProgram('lapping', join(prefix, 'bin/lapping'));
    return execa({ cwd: box.root, env: box.env, extendEnv: false, reject: false, stdin: 'ignore' });
  }

  test('it runs a whole pass: one fix lands, and the native parser holds another back', async () => {
    const box = uncommitted(
      {
        review: [{ findings: [finding('bug'), finding('the scale is fixed', { file: 'scale.py', line: 2 })] }],
        fixes: {
          bug: { write: { 'half.js': FIXED } },
          'the scale is fixed': { write: { 'scale.py': 'def scale(n, by):\n    return n * by\n' } },
        },
      },
      { files: { 'scale.py': 'def scale(n):\n    return n\n' }, settings: { checks: ['true'] } },
    );
    box.write({ 'scale.py': 'def scale(n):\n    return n * 2\n' });
    const run = withInstalled(box);
    const { stdout, exitCode } = await run`lapping ${RUN} --yes --format json`;
    const report = JSON.parse(stdout);
    expect([exitCode, outcomes(report)]).toEqual([0, { bug: 'fixed', 'the scale is fixed': 'deferred' }]);
    expect(report.findings.flatMap(({ breaches = [] }) => breaches.map(({ rule }) => rule))).toEqual(['signature']);
    expect([box.git('show', 'HEAD:half.js'), box.status()]).toEqual([FIXED.trim(), '']);
    expect(box.message()).toContain('Assisted-by: Scripted one:one-1');
    expect((await run`lapping verify HEAD~..HEAD`).exitCode).toBe(0);
  });

  test('it finds a secret, installs its skill and serves MCP', async () => {
    const box = uncommitted();
    box.write({ 'half.js': `export const token = "${FAKE_TOKEN}";\n` });
    const run = withInstalled(box);
    expect((await run`lapping review --stages rules`).exitCode).toBe(10);
    expect((await run`lapping init --yes --skill --hooks`).exitCode).toBe(0);
    expect(box.status()).toContain('SKILL.md');
    const client = new Client({ name: 'test', version: '1' });
    const command = join(box.bin, 'lapping');
    await client.connect(new StdioClientTransport({ command, args: ['mcp'], cwd: box.root, env: box.env }));
    const { tools } = await client.listTools().finally(() => client.close());
    expect(tools.map((tool) => tool.name)).toContain('review_code_changes');
  });
});

async function exitCodeForSecret(prefix) {
  const box = uncommitted();
  box.write({ 'half.js': `export const token = "${FAKE_TOKEN}";\n` });
  const run = execa({ cwd: box.root, env: box.env, extendEnv: false, reject: false, stdin: 'ignore' });
  return (await run`${join(prefix, 'bin/lapping')} review --stages rules`).exitCode;
}

// npm runs a second global install for a git URL, which fails or loses files if the first is still unpacking.
test('an install from a git URL unpacks nothing until its clone is prepared', () => {
  expect(readFileSync(join(folder, 'a git URL.log'), 'utf8')).toBe('0 files\n');
});

test('a git URL, packed first, upgrades an installed copy', async () => {
  const [prefix, packed] = [join(folder, 'a git URL'), join(folder, 'packed')];
  const leftOver = join(prefix, 'lib/node_modules/lapping/dist/of-the-old-copy');
  writeFileSync(leftOver, '');
  mkdirSync(packed);
  await npm(['pack', `git+file://${source}`], packed);
  await npm(['install', '--global', '--prefix', prefix, `./${readdirSync(packed)[0]}`], packed);
  expect(existsSync(leftOver)).toBe(false);
  expect(await exitCodeForSecret(prefix)).toBe(10);
});

test('a git URL installs with --install-links too', async () => {
  const prefix = join(folder, 'unlinked');
  await npm(
    ['install', '--global', '--prefix', prefix, '--install-links', `git+file://${source}`],
    folder,
    watching(prefix),
  );
  expect(readFileSync(`${prefix}.log`, 'utf8')).toBe('0 files\n');
  expect(await exitCodeForSecret(prefix)).toBe(10);
});

test('as a dependency, it is a typed library with JSON Schemas', async () => {
  const project = join(folder, 'project');
  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), '{ "type": "module" }');
  await npm(['install', tarball], project);
  cpSync(new URL('consumer.ts', import.meta.url), join(project, 'consumer.ts'));
  const tsc = join(CHECKOUT, 'node_modules/typescript/bin/tsc');
  const flags = ['--strict', '--module', 'nodenext', '--target', 'es2023', '--outDir', 'out'];
  await execa(process.execPath, [tsc, ...flags, 'consumer.ts'], { cwd: project });

  const box = uncommitted({
    review: [{ findings: [finding('bug')] }],
    fixes: { bug: { write: { 'half.js': FIXED } } },
  });
  const options = { cwd: box.root, env: box.env, extendEnv: false };
  const { stdout } = await execa(process.execPath, [join(project, 'out/consumer.js')], options);
  expect(JSON.parse(stdout)).toEqual({ reviewed: 'findings', finished: 'pass', claims: ['bug'] });
  const titles = `['settings', 'report'].map((name) => require('lapping/schemas/' + name + '.schema.json').title).join()`;
  expect((await execa(process.execPath, ['-p', titles], { cwd: project })).stdout).toBe(
    'lapping settings,lapping report',
  );

  box.write({ '.gitignore': 'node_modules\n' });
  symlinkSync(join(project, 'node_modules'), box.path('node_modules'));
  await execa(process.execPath, ['node_modules/.bin/lapping', 'init', '--yes'], options);
  expect(JSON.parse(box.read(parse(box.read('.lapping.jsonc')).$schema)).title).toBe('lapping settings');
});
