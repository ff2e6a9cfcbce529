import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { findProgram } from '../../src/process/environment.ts';
import {
  attempt,
  expectReceiptsToGuardPushes,
  expectRulesToGuardCommits,
  expectToSayThatLappingIsMissing,
  hookedProject,
  tryCommit,
  tryPush,
} from '../support/hooks.ts';

/** A project with the real hook manager on its PATH. */
function managedBy(program, files) {
  const found = findProgram(program);
  if (!found) throw new Error(`This test needs ${program} on PATH. .ci/run shows how to install it.`);
  const box = hookedProject(files);
  box.addProgram(program, realpathSync(found));
  return box;
}

function run(box, command) {
  expect(attempt(box, 'sh', '-c', command)).toMatchObject({ isDone: true });
}

/** Adds both hooks, does what init says is left to do, and sees that a second time changes nothing. */
async function addHooks(box, manager) {
  const report = await box.lapping(['init', '--hooks']);
  expect(report.hooks).toMatchObject(Array(2).fill({ manager, status: 'added' }));
  for (const { activation } of report.hooks) if (activation) run(box, activation.replace(/^npx /, ''));
  const before = box.state();
  const { hooks } = await box.lapping(['init', '--hooks']);
  expect(hooks.map(({ status, activation }) => [status, activation])).toEqual(Array(2).fill(['unchanged', undefined]));
  expect(box.state()).toEqual(before);
  return report;
}

async function expectBothHooksToWork(box) {
  expectRulesToGuardCommits(box);
  await expectReceiptsToGuardPushes(box);
  expectToSayThatLappingIsMissing(box);
}

/** Every line that was there still is, in its order. */
function expectOnlyAdded(box, name) {
  expect(box.git('diff', '--numstat', '--', name)).toMatch(/^[1-9]\d*\t0\t/);
}

const logOf = (box) => box.read(join(box.home, 'log'));

describe('husky', () => {
  const OWN = {
    '.husky/pre-commit': '# Ours\necho committed >> "$HOME/log"\nexit 0\n',
    '.husky/pre-push': 'read -r ref rest\necho "$1 $ref" >> "$HOME/log"\n',
  };

  test("lapping runs beside the project's own lines, which still get git's stdin", async () => {
    const box = managedBy('husky', OWN);
    run(box, 'husky');
    await addHooks(box, 'husky');
    for (const name of Object.keys(OWN)) expectOnlyAdded(box, name);
    await expectBothHooksToWork(box);
    expect(logOf(box)).toMatch(/^committed\n.*origin refs\/heads\/main\n/s);
  });

  test('in a fresh clone, where husky has not run yet, init says to run it', async () => {
    const box = managedBy('husky', { '.husky/commit-msg': 'true\n' });
    expect((await addHooks(box, 'husky')).next[0]).toContain('`npx husky`');
    expectRulesToGuardCommits(box);
  });

  test('its folder can have another name', async () => {
    const box = managedBy('husky', {});
    run(box, 'husky config/hooks');
    expect((await addHooks(box, 'husky')).hooks[0].path).toBe('config/hooks/pre-commit');
    expectRulesToGuardCommits(box);
  });
});

describe('lefthook', () => {
  const YAML = `# Our hooks
pre-commit:
  parallel: true   # for speed
  jobs:
    - name: ours
      run: 'echo committed >> "$HOME/log"'

pre-push:
  commands:
    ours:
      use_stdin: true
      run: cat >> "$HOME/log"
`;

  test("lapping runs beside the project's own jobs, which still get git's stdin", async () => {
    const box = managedBy('lefthook', { 'lefthook.yml': YAML });
    run(box, 'lefthook install');
    await addHooks(box, 'lefthook');
    expectOnlyAdded(box, 'lefthook.yml');
    run(box, 'lefthook validate');
    await expectBothHooksToWork(box);
    expect(logOf(box)).toMatch(/^committed\n.*refs\/heads\/main/s);
  });

  test('a branch that is not checked out is verified too', async () => {
    const box = managedBy('lefthook', { 'lefthook.yml': '' });
    await addHooks(box, 'lefthook');
    tryCommit(box, {});
    box.git('push', '--quiet', '--no-verify');
    box.git('switch', '--quiet', '--create', 'other');
    const unreviewed = box.commit({ 'a.txt': 'By hand\n' }, 'Add a file');
    box.git('switch', '--quiet', 'main');
    const refused = { isDone: false, output: expect.stringContaining(unreviewed.slice(0, 7)) };
    expect(tryPush(box, 'origin', 'other')).toEqual(refused);
  });

  test.each([
    ['.config/lefthook.toml', '# Ours\nsource_dir = "tools/hooks"\n\n[pre-commit.commands.ours]\nrun = "true"\n'],
    ['.lefthook.json', '{\n  "pre-commit": {\n    "commands": { "ours": { "run": "true" } }\n  }\n}\n'],
  ])('%s', async (name, text) => {
    const box = managedBy('lefthook', { [name]: text });
    await addHooks(box, 'lefthook');
    expectRulesToGuardCommits(box);
    await expectReceiptsToGuardPushes(box);
  });

  test('the lines for a file that cannot be edited work when they are pasted', async () => {
    const box = managedBy('lefthook', { 'lefthook.yml': '{ colors: false }\n' });
    const { hooks } = await box.lapping(['init', '--hooks']);
    box.write({ 'lefthook.yml': `${hooks.flatMap(({ lines }) => lines).join('\n')}\n` });
    run(box, 'lefthook install');
    expectRulesToGuardCommits(box);
    await expectReceiptsToGuardPushes(box);
    expect((await box.lapping(['init', '--hooks'])).hooks).toMatchObject(Array(2).fill({ status: 'unchanged' }));
  });

  test('parallel jobs cannot share stdin, so lapping does not take it from one', async () => {
    const box = managedBy('lefthook', { 'lefthook.yml': `${YAML}  parallel: true\n` });
    const { hooks } = await box.lapping(['init', '--hooks', 'pre-push']);
    expect([hooks[0].status, box.status()]).toEqual(['manual', '?? .lapping.jsonc']);
  });
});

describe('pre-commit', () => {
  const CONFIG = '.pre-commit-config.yaml';
  const YAML = `# Our hooks
repos:
-   repo: local
    hooks:
    -   id: ours   # first
        name: "ours"
        entry: sh -c 'echo ran >> "$HOME/log"'
        language: system

fail_fast: false
`;

  test("lapping runs beside the project's own hooks", async () => {
    const box = managedBy('pre-commit', { [CONFIG]: YAML });
    run(box, 'pre-commit install');
    const { warnings, next } = await addHooks(box, 'pre-commit');
    expect(next[0]).toContain('`pre-commit install --hook-type pre-push`');
    expect(warnings[0]).toContain('default_stages');
    expectOnlyAdded(box, CONFIG);
    run(box, `pre-commit validate-config ${CONFIG}`);
    await expectBothHooksToWork(box);
    expect(logOf(box)).toContain('ran\n');
    run(box, 'pre-commit run --all-files');
  });

  test('it reads the index that git commits under -a', async () => {
    const box = managedBy('pre-commit', { [CONFIG]: 'repos: []\n' });
    await addHooks(box, 'pre-commit');
    tryCommit(box, {});
    box.write({ 'half.js': 'eval(code);\n' });
    const refused = { isDone: false, output: expect.stringContaining('eval-usage') };
    expect(attempt(box, 'git', 'commit', '--all', '--message', 'Evaluate')).toEqual(refused);
  });

  test('the first push of a whole history is verified too', async () => {
    const box = managedBy('pre-commit', { [CONFIG]: 'repos: []\n' });
    await addHooks(box, 'pre-commit');
    tryCommit(box, {});
    box.git('init', '--quiet', '--bare', '../empty.git');
    box.git('remote', 'remove', 'origin');
    box.git('remote', 'add', 'origin', '../empty.git');
    const refused = { isDone: false, output: expect.stringContaining(box.head().slice(0, 7)) };
    expect(tryPush(box, 'origin', 'main')).toEqual(refused);
  });

  test('of two managers, the one that git runs gets the hooks', async () => {
    const box = managedBy('pre-commit', { [CONFIG]: YAML, 'lefthook.yml': '', '.husky/pre-commit': '' });
    run(box, 'pre-commit install');
    await addHooks(box, 'pre-commit');
  });
});
