import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, normalize } from 'node:path';
import { parse } from 'jsonc-parser';
import { describe, expect, test } from 'vitest';
import { createProgram } from '../../src/cli/program.ts';
import { parseSettings, settingsSchema } from '../../src/config/settings.ts';
import { EXIT_CODES } from '../../src/model/report.ts';
import { Sandbox } from '../support/sandbox.ts';
import { callsIn, problemWith } from './command-lines.ts';
import { codeBlocks, PAGES, page, ROOT } from './pages.ts';

const program = createProgram([]);
const commands = program
  .createHelp()
  .visibleCommands(program)
  .filter((command) => command.name() !== 'help');
const MANUAL = PAGES.filter(({ path }) => path.startsWith('docs/'))
  .map(({ text }) => text)
  .join('\n');

const problemsIn = (text) =>
  callsIn(text).flatMap((args) => (problemWith(args) ? `lapping ${args.join(' ')}: ${problemWith(args)}` : []));

const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\w\s-]/g, '')
    .replace(/\s/g, '-');

describe.each(PAGES)('$path', (each) => {
  const { path, tokens } = each;
  const spans = tokens.filter(({ type }) => type === 'codespan').map(({ text }) => text);

  test('each command that it shows is one that lapping takes', () => {
    expect([...spans, ...codeBlocks(each, 'sh', 'yaml')].flatMap(problemsIn)).toEqual([]);
  });

  test('each npm script that it names exists', () => {
    const { scripts } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
    const isOurs = !path.startsWith('docs/') || /measurements|speed|savings/.test(path);
    const named = [...each.text.matchAll(/npm run ([\w:]+)/g)].map(([, name]) => name);
    expect(named.filter((name) => isOurs && !scripts[name])).toEqual([]);
  });

  test('its settings are valid', () => {
    // Other programs' files are shown as json, and a report is known by its version.
    const blocks = codeBlocks(each, 'jsonc').filter((text) => !('formatVersion' in (parse(text) ?? {})));
    for (const text of blocks) expect(() => parseSettings(text, path), text).not.toThrow();
  });

  test('its links lead somewhere', () => {
    const links = tokens.filter(({ type, href }) => ['link', 'image'].includes(type) && !/^\w+:/.test(href));
    const dead = links.filter(({ href }) => {
      const [file, anchor] = href.split('#');
      const target = file ? normalize(join(dirname(path), file)) : path;
      if (!anchor) return !existsSync(join(ROOT, target));
      return !page(target)?.tokens.some(({ type, text }) => type === 'heading' && anchorOf(text) === anchor);
    });
    expect(dead.map(({ href }) => href)).toEqual([]);
  });
});

test('a wrong command, flag, value or pair of flags would be noticed', () => {
  const wrong = [
    'lapping reveiw',
    'lapping --panel',
    'x && lapping review --fail-on=high',
    'lapping --staged --range a..b',
  ];
  expect(problemsIn(wrong.join('\n'))).toHaveLength(wrong.length);
});

test.each(commands.map((command) => [command.name(), command]))(
  '`lapping %s` has examples in its help, and the manual names it and its options',
  async (name, command) => {
    const { stdout } = await new Sandbox().spawn([name, '--help']);
    const examples = stdout.slice(stdout.indexOf('\nExamples:\n')).replace(/(?<=\S) {2,}.*/g, '');
    expect(callsIn(examples).length).toBeGreaterThan(0);
    expect(problemsIn(examples)).toEqual([]);
    expect(page('docs/usage.md').text).toMatch(new RegExp(`\`(lapping )?${name}\\b`));
    const flags = command.options
      .filter(({ hidden }) => !hidden)
      .map(({ long, short }) => [long, short].filter(Boolean));
    expect(flags.filter((names) => !names.some((flag) => new RegExp(`[\` ]${flag}(?![\\w-])`).test(MANUAL)))).toEqual(
      [],
    );
  },
);

test('the table of settings has each setting, and no other', () => {
  const table = page('docs/settings.md').tokens.find(({ type }) => type === 'table');
  const listed = table.rows.flatMap(([keys]) => keys.text.match(/[\w$]+/g));
  expect(listed.sort()).toEqual(Object.keys(settingsSchema.shape).sort());
});

test('the table of verdicts has their exit codes', () => {
  const table = page('docs/report.md').tokens.find(({ type }) => type === 'table');
  const listed = table.rows.map(([verdict, exit]) => [verdict.text.replaceAll('`', ''), Number(exit.text)]);
  expect(Object.fromEntries(listed)).toEqual(EXIT_CODES);
});

test('the README leads to every page', () => {
  const pages = PAGES.filter(({ path }) => !/^(README|skills)/.test(path));
  expect(pages.map(({ path }) => path).filter((path) => !page('README.md').text.includes(`](${path})`))).toEqual([]);
});
