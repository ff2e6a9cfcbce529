import { chmodSync, lstatSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { marked } from 'marked';
import { describe, expect, test } from 'vitest';
import { Sandbox } from '../support/sandbox.ts';
import { KEYS, openTerminal } from '../support/terminal.ts';

const { enter, down, up, space, interrupt } = KEYS;
const [SETTINGS, WORKFLOW] = ['.lapping.jsonc', 'docs/workflow.md'];
const INIT = ['init', '--build'];
const TOPICS = ['stored-data', 'security', 'money'];
const NODE_PROJECT = { 'package.json': '{"scripts":{"test":"node --test"}}', 'package-lock.json': '{}' };
const SHOP = {
  ...NODE_PROJECT,
  '.gitignore': 'backups/\n',
  '.claude/agents/coder.md': 'You write code.\n',
  'backups/monday.tar': '',
  'customers/list.csv': 'name\n',
  'db/migrations/001.sql': '',
  'docs/PLAN.md': '- [ ] Start\n',
  'app/views/customers/index.html.erb': '',
  'src/auth.js': '',
  'src/customers/list.js': '',
  'test/fixtures/secrets/fake.txt': '',
  'TODO.md': '',
};

/** Each program is a stand-in that leaves a mark if it is ever started. */
function project(files = {}, programs = ['codex', 'claude']) {
  const box = new Sandbox({ 'README.md': '', ...files });
  for (const name of programs) box.write({ [join(box.bin, name)]: `#!/bin/sh\ntouch ${box.home}/started\n` }, 0o755);
  return box;
}

const initWithYes = (box, ...flags) => box.lapping([...INIT, '--yes', ...flags]);
const settingsOf = (box) => parse(box.read(SETTINGS));
const review = (box, ...flags) => box.lapping(['review', '--uncommitted', '--stages', 'rules', ...flags]);
const isTrusted = async (box) => !(await review(box)).error?.message.includes('is not trusted');

describe('looking', () => {
  test('away from a terminal it says what it found and recommends, starts no agent and writes nothing', async () => {
    const box = project(SHOP, ['codex', 'claude', 'gh']);
    box.addRemote();
    box.userSettings({ agents: { mine: { command: ['my-agent'] } } });
    const before = box.state();
    const report = await box.lapping(INIT);
    expect(report).toMatchObject({ formatVersion: 1, exitCode: 30, status: 'paused', files: [] });
    expect(report.found).toEqual({
      vendors: ['codex', 'claude'],
      commandAgents: ['mine'],
      testCommand: 'npm test',
      setupCommand: 'npm ci',
      remotes: ['origin'],
      hasGh: true,
      plan: { file: 'docs/PLAN.md', exists: true },
      roles: ['coder'],
      privateFolders: ['backups', 'customers'],
      risks: [
        { kind: 'migrations', places: ['db/migrations/'] },
        { kind: 'auth', places: ['src/auth.js'] },
      ],
    });
    expect(report.answers).toMatchObject({ pullRequests: 'text', mergeBy: 'owner', tester: 'mine' });
    expect(report.questions).toHaveLength(6);
    expect([box.state(), box.has(join(box.home, 'started'))]).toEqual([before, false]);
  });

  test.each(['text', 'markdown'])('as %s, the questions come with their flags and the next step', async (format) => {
    const { stdout, exitCode } = await project().spawn([...INIT, '--format', format]);
    expect(exitCode).toBe(30);
    expect(stdout).toMatch(/Found.*1\. Which models.*--builder.*codex builds, and claude reviews.*6\. .*add --yes/s);
  });
});

describe('with --yes', () => {
  test('it writes both files from the recommendations, and commits nothing', async () => {
    const box = project(SHOP);
    const report = await initWithYes(box);
    expect([report.exitCode, box.status()]).toEqual([0, `?? ${SETTINGS}\n?? ${WORKFLOW}`]);
    expect(settingsOf(box)).toEqual({
      builder: 'codex',
      tester: 'claude',
      setup: 'npm ci',
      checks: ['npm test'],
      private: ['backups/**', 'customers/**'],
      build: {
        plan: 'docs/PLAN.md',
        blockers: [expect.stringContaining('migration'), expect.stringContaining('who may do what')],
        branchFor: [...TOPICS, 'db/migrations/**', 'src/auth.js'],
        push: false,
        openPullRequest: false,
        merge: false,
      },
    });
    expect(box.read(WORKFLOW)).toMatch(/through `docs\/PLAN.md`.*builder, `codex`.*after `npm ci`.*The owner merges/s);
  });

  test('with no plan, the last lines say that one is drafted first', async () => {
    const box = project();
    const { stdout } = await box.spawn([...INIT, '--yes']);
    expect(stdout).toMatch(/first drafts PLAN.md and waits for you to approve it\.$/);
    expect([settingsOf(box).build.plan, box.has('PLAN.md')]).toEqual(['PLAN.md', false]);
  });

  test('flags answer every question', async () => {
    const box = project(SHOP);
    const { warnings } = await initWithYes(
      box,
      ...['--builder', 'claude:opus', '--reviewer', 'codex', '--branch-for', 'money,src/*.{js,ts}'],
      ...['--pull-requests', 'open', '--merge-by', 'lapping', '--blocker', 'Slow, or ugly', '--blocker', 'No docs'],
      ...['--private', 'data\\raw', '--tester', 'opencode'],
    );
    expect(settingsOf(box)).toMatchObject({
      builder: 'claude',
      stages: ['rules', { agent: 'opencode', optional: true }, 'claude', 'codex'],
      tester: 'opencode',
      agents: { claude: { model: 'opus' } },
      private: ['data/raw'],
      build: {
        blockers: ['Slow, or ugly', 'No docs'],
        branchFor: ['money', 'src/*.{js,ts}'],
        push: true,
        openPullRequest: true,
        merge: true,
      },
    });
    expect(warnings.join(' ')).toMatch(/opencode is not installed.*no remote.*gh is not installed/);
    expect(box.read(WORKFLOW)).toContain('opens the pull request with `gh`. lapping merges');
  });

  test.each([
    [[]],
    [['--builder', 'claude', '--reviewer', 'claude']],
    [['--builder', 'claude:opus', '--pull-requests', 'push']],
    [['--private', 'none', '--blocker', 'none', '--tester', 'none', '--branch-for', 'never']],
  ])('after %j, a second run changes nothing', async (flags) => {
    const box = project(SHOP);
    await initWithYes(box, ...flags);
    const before = box.state();
    const { files } = await initWithYes(box);
    expect([files.map(({ status }) => status), box.state()]).toEqual([['unchanged', 'unchanged'], before]);
  });

  test("what the user's own settings give is neither copied nor replaced", async () => {
    const box = project(NODE_PROJECT);
    box.userSettings({ checks: ['my-check'], private: ['diary'], build: { blockers: ['Mine'], push: true } });
    await initWithYes(box);
    expect(box.read(SETTINGS) + box.read(WORKFLOW)).not.toMatch(/my-check|npm test|diary|Mine|"push"/);
  });

  test('outside text stays text, in the Markdown and on the terminal', async () => {
    const box = project({ 'a\u001b[31m/secrets/key.txt': '' });
    const blocker = '# <img src=x> [a](http://b)\n<!-- lapping:end -->\n\u001b[2J';
    const { stdout } = await box.spawn([...INIT, '--yes', '--blocker', blocker]);
    expect(stdout + box.read(WORKFLOW)).not.toContain('\u001b');
    expect(marked.parse(box.read(WORKFLOW))).not.toMatch(/<img|<a /);
    expect(settingsOf(box).build.blockers).toEqual([blocker]);
    expect((await initWithYes(box)).files[1].status).toBe('unchanged');
  });
});

describe('files that are already there', () => {
  const mine = [
    '// Ours.',
    '{',
    '\t"stages": [',
    '\t\t{ "agent": "codex", "rounds": 1 },',
    '\t\t"claude" // the careful one',
    '\t],',
    '\t"build": { "threshold": 9, "blockers": ["Café"] },',
    '\t"guarded": ["a",   "b"] // keep',
    '}',
    '',
  ].join('\r\n');

  test.each([
    ['UTF-8', (text) => Buffer.from(text)],
    ['UTF-8 with a BOM', (text) => Buffer.from(`\uFEFF${text}`)],
    ['UTF-16LE', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
    ['UTF-16BE', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16()],
  ])('settings in %s keep their comments, layout, encoding and mode', async (_, encode) => {
    const box = project({ [SETTINGS]: encode(mine) });
    chmodSync(box.path(SETTINGS), 0o664);
    await initWithYes(box, '--reviewer', 'codex', '--branch-for', 'never');
    const expected = [
      '// Ours.',
      '{',
      '\t"stages": [',
      '\t\t"claude", // the careful one',
      '\t\t{ "agent": "codex", "rounds": 1 }',
      '\t],',
      '\t"build": { "threshold": 9, "blockers": ["Café"], "plan": "PLAN.md", "branchFor": "never", "push": false, "openPullRequest": false, "merge": false },',
      '\t"guarded": ["a",   "b"], // keep',
      '\t// Writes each step.',
      '\t"builder": "claude",',
      '\t// Globs kept from the models.',
      '\t"private": []',
      '}',
      '',
    ].join('\r\n');
    expect(box.read(SETTINGS, 'latin1')).toBe(encode(expected).toString('latin1'));
    expect(lstatSync(box.path(SETTINGS)).mode & 0o777).toBe(0o664);
    expect(box.read(WORKFLOW)).toContain('at least 9');
  });

  test("someone else's workflow keeps its text, before and after lapping's part", async () => {
    const box = project({ [WORKFLOW]: '# Ours\n\nBe kind.' });
    await initWithYes(box, '--blocker', 'First');
    box.write({ [WORKFLOW]: `${box.read(WORKFLOW)}\nA footer.\n` });
    await initWithYes(box, '--blocker', 'Second');
    expect(box.read(WORKFLOW)).toMatch(/^# Ours\n\nBe kind.\n\n<!-- lapping:begin.*- Second.*end -->\n\nA footer.\n$/s);
    expect(box.read(WORKFLOW)).not.toContain('First');
  });

  test('a link that stays in the repository is written through, and stays a link', async () => {
    const box = project({ 'config/lapping.jsonc': '{}' });
    symlinkSync('config/lapping.jsonc', box.path(SETTINGS));
    await initWithYes(box);
    expect(lstatSync(box.path(SETTINGS)).isSymbolicLink()).toBe(true);
    expect(box.read('config/lapping.jsonc')).toContain('"builder"');
  });

  test.each([
    ['docs', '../outside'],
    ['docs', '.git/hooks'],
    [SETTINGS, '../outside/new.jsonc'],
  ])('%s as a link to %s is refused', async (name, target) => {
    const box = project();
    mkdirSync(join(box.directory, 'outside'));
    box.hook('pre-commit', 'true');
    symlinkSync(target, box.path(name));
    const { exitCode, error } = await initWithYes(box);
    expect([exitCode, error.message]).toEqual([2, expect.stringContaining('symbolic link')]);
    expect([readdirSync(join(box.directory, 'outside')), box.status()]).toEqual([[], `?? ${name}`]);
  });
});

describe('bad input is an error, and nothing is written', () => {
  const mine = { agents: { mine: { command: ['my-agent'] } }, tester: 'mine' };

  test.each([
    ['"biulder" is not a known setting', [], { [SETTINGS]: '{"biulder": "codex"}' }],
    ['neither UTF-8 nor UTF-16', [], { [WORKFLOW]: Buffer.from('Café', 'latin1') }],
    ["unclear which part is lapping's", [], { [WORKFLOW]: '<!-- lapping:begin -->\nOurs\n' }],
    ['docs is not a folder', [], { docs: '' }],
    ['no agent "gpt" to use as a builder', ['--builder', 'gpt']],
    ['no agent "rules" to use as a reviewer', ['--reviewer', 'rules']],
    ['no agent "gpt" to use as a tester', ['--tester', 'gpt']],
    ["not an agent's name", ['--builder', 'codex:']],
    ['two models', ['--builder', 'claude:a', '--reviewer', 'claude:b']],
    ['would replace all of that', ['--builder', 'mine:m2']],
    ['cannot take that away', ['--tester', 'none']],
    ['cannot go with other entries', ['--branch-for', 'always,money']],
    ['longer than 1000', ['--blocker', 'x'.repeat(1001)]],
    ['Allowed choices are owner, lapping', ['--merge-by', 'me']],
  ])('%s', async (message, flags, files = {}) => {
    const box = project(files);
    box.userSettings(mine);
    const { exitCode, error } = await initWithYes(box, ...flags);
    expect([exitCode, error.message, box.status()]).toEqual([2, expect.stringContaining(message), '']);
  });

  test('no agent at all', async () => {
    const box = project({}, []);
    expect([(await initWithYes(box)).error.suggestion, box.status()]).toEqual([expect.stringMatching(/^Install/), '']);
  });

  test.each([
    [['--builder', 'codex'], '--build is missing'],
    [['--build', '--hooks'], 'cannot be used with'],
    [['--hooks', 'post-commit'], 'Allowed choices are pre-commit, pre-push'],
  ])('flags that do not go together: %j', async (flags, message) => {
    const box = project();
    const { exitCode, error } = await box.lapping(['init', '--yes', ...flags]);
    expect([exitCode, error.message, box.status()]).toEqual([2, expect.stringContaining(message), '']);
  });
});

describe('--yes trusts nothing new', () => {
  test.each([
    ['a detected command', NODE_PROJECT, []],
    ['a command that was in the file', { [SETTINGS]: '{"checks": ["theirs"]}' }, []],
    ['pushing', {}, ['--pull-requests', 'push']],
  ])('%s', async (_, files, flags) => {
    const box = project(files);
    const { trusted, next } = await initWithYes(box, ...flags);
    expect([trusted, await isTrusted(box)]).toEqual([false, false]);
    expect(next.join(' ')).toContain('`lapping build --trust`');
  });

  test('but what was trusted stays so', async () => {
    const box = project({ [SETTINGS]: '{"checks": ["ours"]}' });
    await review(box, '--trust');
    const { next } = await initWithYes(box, '--reviewer', 'codex');
    expect([await isTrusted(box), next.join(' ').includes('--trust')]).toEqual([true, false]);
  });
});

describe('at a terminal', () => {
  test('one key takes all six answers, and trusts the commands that were shown', async () => {
    const box = project(SHOP);
    const terminal = openTerminal(box, INIT);
    await terminal.answer('Take these answers?');
    expect(terminal.text()).toMatch(/Found.*1\. Which models.*Why: .*6\. Which tester.*`npm test`.*`npm ci`/s);
    await terminal.answer('', enter);
    expect([await terminal.exitCode(), settingsOf(box).builder, await isTrusted(box)]).toEqual([0, 'codex', true]);
  });

  test('only the chosen questions are asked', async () => {
    const box = project(NODE_PROJECT);
    const terminal = openTerminal(box, INIT);
    await terminal.answer('Take these answers?', down, enter);
    await expect.poll(terminal.text).toContain('Change which?');
    await terminal.answer('', space, down, down, space, down, space);
    const steps = [
      ['Which agent builds?', down, up],
      ['Which model for codex?', 'm'],
      ['Which agent reviews?'],
      ['Which model for claude?'],
      ["Who merges a step's branch?", down],
      ['Add a blocker', 'Slow'],
    ];
    for (const [question, ...keys] of steps) {
      await terminal.answer('', enter);
      await expect.poll(terminal.text).toContain(question);
      await terminal.answer('', ...keys);
    }
    await terminal.answer('', enter);
    await expect.poll(terminal.text).toMatch(/◇ {2}Add a blocker.*◆ {2}Add a blocker/s);
    await terminal.answer('', enter);
    expect(await terminal.exitCode()).toBe(0);
    expect(settingsOf(box)).toMatchObject({
      agents: { codex: { model: 'm' } },
      build: { merge: true, push: false, blockers: ['Slow'] },
    });
    expect([await isTrusted(box), terminal.text().includes('Which agent tests?')]).toEqual([true, false]);
  });

  test('commands that were in an untrusted file get a question of their own, where Enter says no', async () => {
    const box = project({ [SETTINGS]: '{"checks": ["theirs"]}' });
    const terminal = openTerminal(box, INIT);
    await terminal.answer('Take these answers?', enter);
    await expect.poll(terminal.text).toMatch(/run `theirs` as a check.*Trust it/s);
    await terminal.answer('', enter);
    expect([await terminal.exitCode(), box.has(WORKFLOW), await isTrusted(box)]).toEqual([0, true, false]);
  });

  test('an edit made while the question is open is not lost', async () => {
    const box = project();
    const terminal = openTerminal(box, INIT);
    await terminal.answer('Take these answers?');
    box.write({ [WORKFLOW]: 'Typed meanwhile.\n' });
    await terminal.answer('', enter);
    expect([await terminal.exitCode(), box.read(WORKFLOW), box.has(SETTINGS)]).toEqual([
      2,
      'Typed meanwhile.\n',
      false,
    ]);
  });

  test.each([
    ['Ctrl-C', interrupt],
    ['Ctrl-D', '\u0004'],
  ])('%s writes nothing', async (_, key) => {
    const box = project();
    const terminal = openTerminal(box, INIT);
    await terminal.answer('Take these answers?', key);
    expect([await terminal.exitCode(), box.status()]).toEqual([130, '']);
    expect(terminal.text()).toContain('Nothing was written');
  });
});
