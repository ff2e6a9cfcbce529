import { chmodSync, mkdirSync, readdirSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import {
  expectReceiptsToGuardPushes,
  expectRulesToGuardCommits,
  expectToSayThatLappingIsMissing,
  hookedProject,
  tryCommit,
  tryPush,
} from '../support/hooks.ts';

const addHooks = (box, ...which) => box.lapping(['init', '--hooks', ...which]);
const withoutBlock = (text) => text.replace(/# lapping:begin.*# lapping:end\n\n?/s, '');
const log = (box) => join(box.home, 'log');

describe("git's own hooks", () => {
  test('with none before, commits and pushes are guarded, and someone without lapping is told', async () => {
    const box = hookedProject();
    box.write({ '.git/hooks': null });
    const { stdout, exitCode } = await box.spawn(['init', '--hooks']);
    expect([exitCode, stdout]).toEqual([0, expect.stringContaining('.git/hooks/pre-push. To remove it, delete')]);
    expectRulesToGuardCommits(box);
    await expectReceiptsToGuardPushes(box);
    expectToSayThatLappingIsMissing(box);
    expect((await addHooks(box)).warnings[0]).toContain('lapping is not installed on PATH');
  });

  test.each(['pre-commit', 'pre-push'])('%s can be had alone', async (hook) => {
    const box = hookedProject();
    await addHooks(box, hook);
    expect(readdirSync(box.path('.git/hooks')).filter((name) => !name.endsWith('.sample'))).toEqual([hook]);
  });

  const NODE = `#!/usr/bin/env node
const { appendFileSync, readFileSync } = require('node:fs');
const { basename, dirname } = require('node:path');
const word = readFileSync(dirname(process.argv[1]) + '/word', 'utf8');
const said = [word, basename(process.argv[1]), process.argv[2], readFileSync(0, 'utf8').split(' ')[0]];
appendFileSync(process.env.HOME + '/log', said.join(' ').trim() + '\\n');
process.exit(process.env.REFUSE ? 1 : 0);
`;
  const SHELL = 'read -r ref rest || :\necho $(cat "$(dirname "$0")/word") $(basename "$0") $1 $ref >> "$HOME/log"\n';

  test.each([
    ['a shell script that ends in exit', `#!/bin/sh -e\n${SHELL}exit "\${REFUSE:-0}"`, false],
    [
      'a bash script that ends in exec',
      `#!/usr/bin/env bash\nset -e\n${SHELL}exec sh -c 'exit \${REFUSE:-0}'\n`,
      false,
    ],
    ['a script with no #! line', `${SHELL}[ -z "$REFUSE" ]\n`, false],
    ['a script in Latin-1', Buffer.from(`#!/bin/sh\n# Café\n${SHELL}[ -z "$REFUSE" ]\n`, 'latin1'), false],
    ['a Node program', NODE, false],
    ['a relative link to a tracked script', `#!/bin/sh\n${SHELL}[ -z "$REFUSE" ]\n`, true],
  ])('%s keeps its name, neighbours, arguments, stdin and say', async (_, script, isLink) => {
    const box = hookedProject();
    box.write({ '.git/hooks/word': 'ran', ...(isLink && { 'scripts/hook': script }) }, 0o755);
    for (const hook of ['pre-commit', 'pre-push']) {
      if (isLink) symlinkSync('../../scripts/hook', box.path(`.git/hooks/${hook}`));
      else box.write({ [`.git/hooks/${hook}`]: script }, 0o755);
    }
    expect((await addHooks(box)).hooks.map(({ status }) => status)).toEqual(['added', 'added']);
    expect((await addHooks(box)).hooks.map(({ status }) => status)).toEqual(['unchanged', 'unchanged']);
    expectRulesToGuardCommits(box);
    await expectReceiptsToGuardPushes(box);
    expect(box.read(log(box))).toBe(
      'ran pre-commit\nran pre-commit\nran pre-push origin refs/heads/main\nran pre-commit\n',
    );
    box.env.REFUSE = '1';
    expect(tryCommit(box, { 'a.txt': '' }).isDone).toBe(false);

    // Removed in the way that init gave.
    const kept = box.path('.git/hooks-before-lapping/pre-push');
    if (box.has(kept)) renameSync(kept, box.path('.git/hooks/pre-push'));
    expect(withoutBlock(box.read('.git/hooks/pre-push', 'latin1'))).toBe(script.toString('latin1'));
  });

  test('a push with nothing to send goes through', async () => {
    const box = hookedProject();
    await addHooks(box);
    expect(tryPush(box)).toMatchObject({ isDone: true });
  });

  test('a script with CRLF keeps it, and gets lines that a shell can run', async () => {
    const script = '# Ours\r\ntrue # passes\r\n';
    const box = hookedProject();
    box.write({ '.git/hooks/pre-commit': script }, 0o755);
    await addHooks(box, 'pre-commit');
    expect(withoutBlock(box.read('.git/hooks/pre-commit'))).toBe(script);
    expectRulesToGuardCommits(box);
  });

  test("a script for husky before version 9 gets the lines after husky's own, which starts it again", async () => {
    const head = '#!/usr/bin/env sh\n. "$(dirname -- "$0")/_/husky.sh"\n';
    const box = hookedProject({ '.husky/pre-commit': `${head}\nnpm test\n`, '.husky/_/husky.sh': '' });
    box.git('config', 'core.hooksPath', '.husky');
    expect((await addHooks(box, 'pre-commit')).hooks[0].manager).toBe('husky');
    expect(box.read('.husky/pre-commit').split('# lapping:begin')[0]).toBe(head);
  });

  test('from a linked worktree they go where every worktree finds them', async () => {
    const box = hookedProject();
    const [main, linked] = [box.root, join(box.directory, 'linked tree')];
    box.git('worktree', 'add', '--quiet', linked, '-b', 'other');
    box.root = linked;
    expect((await addHooks(box)).hooks[0].path).toBe(join(main, '.git/hooks/pre-commit'));
    expectRulesToGuardCommits(box);
  });

  test.each(['core.hooksPath', 'a link'])('a tracked folder that %s names is edited, to be committed', async (way) => {
    const box = hookedProject({ '.pre-commit-config.yaml': 'repos: []\n' });
    box.write({ 'githooks/pre-commit': '#!/bin/sh\nexit 0\n', '.git/hooks': null }, 0o755);
    if (way === 'a link') symlinkSync('../githooks', box.path('.git/hooks'));
    else box.git('config', 'core.hooksPath', 'githooks');
    const { hooks } = await addHooks(box);
    expect(hooks.flatMap(({ files }) => files)).toEqual(['githooks/pre-commit', 'githooks/pre-push']);
    expectRulesToGuardCommits(box);
  });
});

describe('where no edit is safe, nothing is written and the lines are given', () => {
  const hook =
    (text, mode = 0o755) =>
    (box) =>
      box.write({ '.git/hooks/pre-commit': text }, mode);
  const file = (name, text) => (box) => box.write({ [name]: text });

  test.each([
    ["not this repository's own", (box) => box.git('config', '--global', 'core.hooksPath', '~/hooks')],
    ["not this repository's own", (box) => box.git('config', 'core.hooksPath', '/dev/null')],
    ['not an executable file', hook('#!/bin/sh\nexit 1\n', 0o644)],
    ['written by Overcommit', hook('#!/usr/bin/env ruby\n# Entrypoint for Overcommit hook integration\n')],
    [
      'would run lapping too',
      (box) => {
        box.hook('pre-commit', 'true');
        symlinkSync('pre-commit', box.path('.git/hooks/commit-msg'));
      },
    ],
    [
      'is no shell script',
      (box) => {
        box.write({ 'githooks/pre-commit': '#!/usr/bin/env node\n' }, 0o755);
        box.git('config', 'core.hooksPath', 'githooks');
      },
    ],
    [
      'which is taken',
      (box) =>
        box.write({ '.git/hooks/pre-commit': '#!/bin/perl\n', '.git/hooks-before-lapping/pre-commit': '' }, 0o755),
    ],
    [
      'a place outside the working tree',
      (box) => {
        box.write({ [join(box.home, 'hooks/lefthook.yml')]: '' });
        symlinkSync(join(box.home, 'hooks/lefthook.yml'), box.path('lefthook.yml'));
      },
    ],
    ['not valid YAML', file('lefthook.yml', 'pre-commit: [\n')],
    ['without changing something else', file('lefthook.yml', 'pre-commit: { commands: {} }\n')],
    ['without changing something else', file('lefthook.yml', 'pre-commit: &both\n  piped: true\npre-push: *both\n')],
    ['without changing something else', file('lefthook.toml', 'pre-commit = { parallel = true }\n')],
    ['without changing something else', file('.pre-commit-config.yaml', 'repos: [{ repo: meta, hooks: [] }]\n')],
    ['has no list', file('.pre-commit-config.yaml', '- repo: meta\n')],
  ])('%#: %s', async (reason, prepare) => {
    const box = hookedProject({ '.lapping.jsonc': '{}' });
    mkdirSync(join(box.home, 'hooks'));
    prepare(box);
    const everything = () => [box.state(), box.filesUnder('.git/hooks'), box.filesUnder(join(box.home, 'hooks'))];
    const before = everything();
    const { exitCode, status, hooks } = await addHooks(box, 'pre-commit');
    expect([exitCode, status, hooks[0].reason]).toEqual([20, 'incomplete', expect.stringContaining(reason)]);
    expect([everything(), hooks[0].lines.join()]).toEqual([before, expect.stringContaining('lapping pre-commit')]);
  });

  test('the printed lines work when they are pasted, and are then recognised', async () => {
    const box = hookedProject();
    box.git('config', '--global', 'core.hooksPath', '~/hooks');
    const { stdout } = await box.spawn(['init', '--hooks']);
    const blocks = stdout.match(/^# lapping:begin.*?^# lapping:end$/gms);
    for (const [index, name] of ['pre-commit', 'pre-push'].entries()) {
      box.write({ [join(box.home, 'hooks', name)]: `#!/bin/sh\n${blocks[index]}\n` });
      chmodSync(join(box.home, 'hooks', name), 0o755);
    }
    expectRulesToGuardCommits(box);
    await expectReceiptsToGuardPushes(box);
    expect((await addHooks(box)).status).toBe('done');
  });
});
