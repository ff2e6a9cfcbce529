import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { describe, expect, test } from 'vitest';
import { BIN, Sandbox } from '../support/sandbox.ts';
import { fixing, RUN, uncommitted } from '../support/scenario.ts';
import { KEYS, openTerminal } from '../support/terminal.ts';

const { enter, down, space, interrupt } = KEYS;
const SETTINGS = '.lapping.jsonc';
const NODE_PROJECT = { 'package.json': '{"scripts":{"test":"node --test","lint":"eslint ."}}' };
const MAKE_PROJECT = { Makefile: 'test:\n\ttrue\nlint:\n\ttrue\n' };
const [CHECKS_QUESTION, EXTRAS_QUESTION] = ['Which commands may lapping run', 'Add any of these?'];

/** The programs are stand-ins: each notes its arguments, should it be started. */
function withPrograms(box, ...names) {
  for (const name of names)
    box.write({ [join(box.bin, name)]: `#!/bin/sh\necho ${name} "$@" >> ${box.home}/started\n` }, 0o755);
  return box;
}

const project = (files = {}) => withPrograms(new Sandbox({ 'README.md': '', ...files }), 'codex', 'npm');
const settingsOf = (box) => parse(box.read(SETTINGS));
const isTrusted = async (box) => !(await box.lapping(['review', '--uncommitted', '--stages', 'rules'])).error;

describe('the settings', () => {
  test.each([[['--yes']], [[]]])('with %j and no terminal, it writes the checks and starts nothing', async (flags) => {
    const box = project(NODE_PROJECT);
    const report = await box.lapping(['init', ...flags]);
    expect(report).toMatchObject({ formatVersion: 1, exitCode: 0, status: 'done', trusted: false, warnings: [] });
    expect(report.found).toEqual({
      vendors: ['codex'],
      commandAgents: [],
      testCommand: 'npm test',
      lintCommand: 'npm run lint',
    });
    expect(settingsOf(box)).toEqual({ checks: ['npm test', 'npm run lint'] });
    expect(box.read(SETTINGS)).toMatch(/^\/\/ Settings.*\/\/ "stages".*\/\/ Run after each fix/s);
    expect([box.status(), box.has(join(box.home, 'started'))]).toEqual([`?? ${SETTINGS}`, false]);
    expect([await isTrusted(box), report.next.join()]).toEqual([false, expect.stringContaining('`lapping --trust`')]);
  });

  test('every example in the comments is a valid setting', async () => {
    const box = project();
    await box.lapping(['init']);
    box.write({ [SETTINGS]: box.read(SETTINGS).replaceAll('// "', '"') });
    expect(Object.keys(settingsOf(box))).toEqual(['stages', 'private', 'checks']);
    expect((await box.lapping(['init'])).exitCode).toBe(0);
  });

  test('with nothing found it still writes a file that needs no trust, and says what is missing', async () => {
    const box = new Sandbox();
    const report = await box.lapping(['init']);
    expect([report.exitCode, report.trusted, settingsOf(box)]).toEqual([0, true, {}]);
    expect(report.warnings).toEqual([expect.stringContaining('is on PATH'), expect.stringContaining('No check')]);
  });

  test('a check whose program is missing is pointed out', async () => {
    const { warnings } = await project({ 'Cargo.toml': '' }).lapping(['init']);
    expect(warnings).toEqual([expect.stringMatching(/^cargo is not on PATH/)]);
  });

  test('the schema is named only where the project itself installs lapping', async () => {
    const box = project({
      '.gitignore': 'node_modules\n',
      'node_modules/lapping/dist/schemas/settings.schema.json': '{}',
    });
    await box.lapping(['init']);
    expect(settingsOf(box)).toEqual({ $schema: './node_modules/lapping/dist/schemas/settings.schema.json' });
  });

  test('an existing file keeps every byte, and a second run changes nothing', async () => {
    const own = '// Ours\r\n{\r\n\t"private": ["data/**"], // why\r\n';
    const box = project({ ...NODE_PROJECT, [SETTINGS]: `${own}}\r\n` });
    const all = ['init', '--yes', '--skill', '--hooks'];
    await box.lapping(all);
    expect(box.read(SETTINGS).startsWith(own)).toBe(true);
    expect(settingsOf(box).checks).toHaveLength(2);
    const before = [box.state(), box.filesUnder('.git/hooks')];
    const { files, skill, hooks } = await box.lapping(all);
    expect([...files, ...skill, ...hooks].map(({ status }) => status)).toEqual(Array(5).fill('unchanged'));
    expect([box.state(), box.filesUnder('.git/hooks')]).toEqual(before);
  });

  test("checks that the repository or the user has chosen stay, and the user's are not copied", async () => {
    const chosen = project({ ...NODE_PROJECT, [SETTINGS]: '{ "checks": [] }' });
    await chosen.lapping(['init']);
    expect(chosen.status()).toBe('');
    const box = project(NODE_PROJECT);
    box.userSettings({ checks: ['my-check'] });
    expect([(await box.lapping(['init'])).checks, settingsOf(box)]).toEqual([['my-check'], {}]);
  });

  test('invalid settings are an error, and nothing else is set up', async () => {
    const box = project({ [SETTINGS]: '{"cheks": []}' });
    const { exitCode } = await box.lapping(['init', '--skill', '--hooks']);
    expect([exitCode, box.status(), box.has('.git/hooks/pre-commit')]).toEqual([2, '', false]);
  });

  test('the step that --yes names finishes the change, with the skill, the hooks and the checks', async () => {
    const box = withPrograms(uncommitted(fixing(), { files: MAKE_PROJECT }), 'make');
    box.addProgram('lapping', BIN);
    await box.lapping(['init', '--yes', '--skill', '--hooks']);
    const report = await box.lapping([...RUN, '--trust']);
    expect([report.verdict, box.status()]).toEqual(['pass', '']);
    expect(box.read(join(box.home, 'started'))).toBe('make test\nmake lint\n');
    expect(box.committedPaths()).toEqual(expect.arrayContaining([SETTINGS, '.claude/skills/lapping/SKILL.md']));
  });
});

describe('at a terminal', () => {
  test('Enter twice takes the checks, trusts them, and adds nothing else', async () => {
    const box = project(NODE_PROJECT);
    const terminal = openTerminal(box, ['init']);
    await terminal.answer(CHECKS_QUESTION, enter);
    await terminal.answer(EXTRAS_QUESTION, enter);
    expect(await terminal.exitCode()).toBe(0);
    expect([box.status(), box.has('.git/hooks/pre-commit')]).toEqual([`?? ${SETTINGS}`, false]);
    expect([await isTrusted(box), terminal.text()]).toEqual([true, expect.stringContaining('Run `lapping` to')]);
  });

  test('each check, the skill and each hook can be had alone, and what is there is not offered again', async () => {
    const box = project(NODE_PROJECT);
    const terminal = openTerminal(box, ['init']);
    await terminal.answer(CHECKS_QUESTION, down, space, enter);
    await terminal.answer(EXTRAS_QUESTION, space, down, space, enter);
    expect([await terminal.exitCode(), settingsOf(box)]).toEqual([0, { checks: ['npm test'] }]);
    const paths = ['.agents/skills/lapping/SKILL.md', '.git/hooks/pre-commit', '.git/hooks/pre-push'];
    expect(paths.map((path) => box.has(path))).toEqual([true, true, false]);

    const again = openTerminal(box, ['init']);
    await again.answer(EXTRAS_QUESTION, enter);
    expect(await again.exitCode()).toBe(0);
    expect(again.text()).toContain('a pre-push hook');
    expect(again.text()).not.toMatch(/a pre-commit hook|a skill|Which commands/);
  });

  test('what an untrusted file already held gets a question of its own, where Enter says no', async () => {
    const box = project({ ...NODE_PROJECT, [SETTINGS]: '{ "setup": "./theirs" }' });
    const terminal = openTerminal(box, ['init', '--skill']);
    await terminal.answer(CHECKS_QUESTION, enter);
    await terminal.answer('Trust it', enter);
    expect([await terminal.exitCode(), await isTrusted(box)]).toEqual([0, false]);
  });

  test('Ctrl-C writes nothing', async () => {
    const box = project(NODE_PROJECT);
    const terminal = openTerminal(box, ['init', '--hooks']);
    await terminal.answer(CHECKS_QUESTION, interrupt);
    expect([await terminal.exitCode(), box.status(), box.has('.git/hooks/pre-commit')]).toEqual([130, '', false]);
  });
});

describe('the skill', () => {
  const [CLAUDE, AGENTS] = ['.claude/skills/lapping', '.agents/skills/lapping'];
  const SHIPPED = readFileSync(new URL('../../skills/lapping/SKILL.md', import.meta.url), 'utf8');
  const install = async (box) => (await box.lapping(['init', '--skill'])).skill.map(({ status }) => status);

  /** As that version of lapping would have left it. */
  function installed(version, files) {
    const hashes = Object.entries(files).map(([name, text]) => [name, createHash('sha256').update(text).digest('hex')]);
    const stamp = JSON.stringify({ formatVersion: 1, version, files: Object.fromEntries(hashes) });
    const all = Object.entries({ ...files, '.lapping-skill.json': stamp });
    return Object.fromEntries(all.map(([name, text]) => [`${CLAUDE}/${name}`, text]));
  }

  test('it goes where the three CLIs look', async () => {
    const box = project();
    expect(await install(box)).toEqual(['created', 'created']);
    expect([box.read(`${CLAUDE}/SKILL.md`), box.read(`${AGENTS}/SKILL.md`)]).toEqual([SHIPPED, SHIPPED]);
  });

  test("an unedited older one is replaced, also after a CRLF checkout, and the user's own files stay", async () => {
    const box = project(installed('0.0.1', { 'SKILL.md': 'Old\n', 'old.md': 'Gone\n' }));
    box.write({ [`${CLAUDE}/SKILL.md`]: 'Old\r\n', [`${CLAUDE}/notes.md`]: 'Mine\n' });
    expect(await install(box)).toEqual(['updated', 'created']);
    expect(box.filesUnder(CLAUDE)).toEqual({ ...box.filesUnder(AGENTS), 'notes.md': 'Mine\n' });
  });

  test.each([
    ['edited', { ...installed('0.0.1', { 'SKILL.md': 'Old\n' }), [`${CLAUDE}/SKILL.md`]: 'Old, and mine\n' }],
    ["the user's own", { [`${CLAUDE}/SKILL.md`]: 'Mine\n' }],
    ['from a newer lapping', installed('999.0.0', { 'SKILL.md': 'New\n' })],
  ])('one that is %s is left alone, and said to be', async (_, files) => {
    const box = project(files);
    const before = box.filesUnder(CLAUDE);
    const { skill, warnings, exitCode } = await box.lapping(['init', '--skill']);
    expect([exitCode, skill[0].status, box.filesUnder(CLAUDE)]).toEqual([0, 'kept', before]);
    expect(warnings[0]).toContain('is left alone');
  });

  test('where one folder of skills is a link to the other, it is written once', async () => {
    const box = project({ '.agents/skills/other/SKILL.md': '', '.claude/settings.json': '{}' });
    symlinkSync('../.agents/skills', box.path('.claude/skills'));
    expect(await install(box)).toEqual(['created', 'unchanged']);
  });

  test('nothing is written through a link that leaves the repository', async () => {
    const box = project();
    mkdirSync(join(box.home, '.claude'));
    symlinkSync(join(box.home, '.claude'), box.path('.claude'));
    const { exitCode, skill } = await box.lapping(['init', '--skill']);
    expect([exitCode, skill[0].status, skill[1].status]).toEqual([20, 'manual', 'created']);
    expect(readdirSync(join(box.home, '.claude'))).toEqual([]);
  });
});
