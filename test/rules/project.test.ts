import { describe, expect, test } from 'vitest';
import { combineRules, planRules } from '../../src/config/rules.ts';
import { parseSettings } from '../../src/config/settings.ts';
import { listPowers } from '../../src/config/trust.ts';
import { matchPaths } from '../../src/model/paths.ts';
import { applyRules } from '../../src/rules/apply.ts';
import { uncommitted } from '../support/scenario.ts';
import { changed, linesHit } from './files.ts';

const settingsWith = (rules) => parseSettings(JSON.stringify({ rules }, null, 1), 'file');
const planned = (rules) => planRules(settingsWith(rules)).rules;

test("a project's rule hits the added lines of its files, with its own words", async () => {
  const words = { severity: 'major', category: 'bug', message: 'No sleeping.', suggestion: 'Wait for an event.' };
  const rules = planned({
    add: [{ id: 'no-sleep', pattern: '\\bsleep\\(\\d\\)$', files: ['*.py', '!old/**'], ...words }],
  });
  const text = 'sleep(1)\r\nsleep(2)\r\n# lapping-allow no-sleep\r\nsleep(3)\r\n';
  const files = ['src/a.py', 'old/a.py', 'a.rb'].map((path) => changed(path, 'sleep(1)\r\n', text));
  expect(await applyRules(files, rules)).toMatchObject({
    hits: [
      { rule: 'no-sleep', path: 'src/a.py', line: 2, isWaived: false, ...words },
      { line: 4, isWaived: true },
    ],
    gaps: [],
  });
});

test('an id and a pattern are enough, and the settings that spell the pattern out are no hit', async () => {
  const rules = planned({ add: [{ id: 'mine', pattern: '(?i)\\p{Script=Greek}x' }] });
  const { hits } = await applyRules(
    ['a.txt', '.lapping.jsonc'].map((path) => ({ path, text: 'λX' })),
    rules,
  );
  expect(hits).toMatchObject([{ path: 'a.txt', severity: 'minor', message: expect.stringContaining('"mine"') }]);
});

test('a rule that is off is silent', async () => {
  const file = { path: 'a.js', text: 'eval(a); // TODO' };
  const { hits } = await applyRules(
    [file],
    planned({ add: [{ id: 'mine', pattern: 'a' }], off: ['mine', 'todo-fixme'] }),
  );
  expect(hits.map(({ rule }) => rule)).toEqual(['eval-usage']);
});

test('a slow pattern or glob is stopped once for the whole run, named for every file, and stops no other rule', async () => {
  const long = `${'a'.repeat(200)}!`;
  const rules = planned({
    add: [
      { id: 'slow', pattern: '(a+)+$', severity: 'critical' },
      { id: 'slow-glob', pattern: 'a', files: `${'*a'.repeat(12)}*b` },
      { id: 'quick', pattern: '!' },
    ],
  });
  for (let index = 0; index < 300; index++) {
    const path = `${long}${index}`;
    expect(await applyRules([{ path, text: long }], rules)).toMatchObject({
      hits: [{ rule: 'quick' }],
      gaps: [{ rule: 'slow', severity: 'critical', paths: [path] }, { rule: 'slow-glob' }],
    });
  }
  // Another run starts afresh.
  expect(await linesHit('slow', { path: 'a', text: 'aa' }, { ...rules })).toEqual([1]);
});

describe('settings', () => {
  test.each([
    [{ off: ['no-console'] }, /line 4: .*Did you mean "no-console-log"\?$/],
    [{ of: [] }, /line 3: .*Did you mean "off"/],
    [{ add: [{ id: 'a', pattern: '(a' }] }, /line 6: .*regular expression \(unterminated group\)/],
    [{ add: [{ id: 'a', pattern: '\bword' }] }, /line 6: .*backspace/],
    [{ add: [{ id: 'a', regex: 'a' }] }, /line 6: .*Did you mean "pattern"/],
    [{ add: [{ id: 'a', pattern: 'a', severity: 'high' }] }, /line 7: .*critical/],
    [{ add: [{ id: 'a', pattern: 'a', files: ['!a'] }] }, /line 7: .*takes files in/],
    [{ add: [{ id: 'a b', pattern: 'a' }] }, /line 5: .*words and dashes/],
    [{ add: [{ id: 'eval-usage', pattern: 'a' }] }, /line 5: .*already a rule/],
    [{ maxFunctionLines: 0 }, /line 3: /],
  ])('%j is refused with its line', (rules, message) => {
    expect(() => settingsWith(rules)).toThrow(message);
  });

  test('only turning the secret scan off, or replacing a rule of your own, needs trust', () => {
    const add = [{ id: 'mine', pattern: 'a' }];
    expect(listPowers(settingsWith({ add, off: ['todo-fixme'] }), settingsWith({ add }))).toEqual([]);
    expect(listPowers(settingsWith({ add: [{ id: 'mine', pattern: 'b' }] }), settingsWith({ add }))).toHaveLength(1);
    expect(listPowers(settingsWith({ add, off: ['mine'] }), settingsWith({ add }))).toHaveLength(1);
    const unscanned = settingsWith({ off: ['hardcoded-secret'] });
    expect(listPowers(unscanned)).toEqual(['turn the secret scan off']);
    const isAllowed = matchPaths(planRules(unscanned).allowSecretsIn, { anywhere: true });
    expect(['a', '.config/b/c.js'].every(isAllowed)).toBe(true);
  });

  test("a repository's rules add to the user's", () => {
    const [own, shared] = ['own', 'shared'].map((id) => ({ id, pattern: 'a' }));
    const theirs = { id: 'shared', pattern: 'b' };
    expect(
      combineRules(
        { add: [own, shared], off: ['any-type'], maxFunctionLines: 80 },
        { add: [theirs], off: ['todo-fixme'] },
      ),
    ).toEqual({ add: [own, theirs], off: ['any-type', 'todo-fixme'], maxFunctionLines: 80 });
  });
});

test("the CLI applies the user's rules and the repository's, with no trust asked", async () => {
  const rules = { add: [{ id: 'no-alert', pattern: 'alert\\(', severity: 'major' }], off: ['todo-fixme'] };
  const box = uncommitted({}, { files: { '.lapping.jsonc': JSON.stringify({ rules }) } });
  box.userSettings({ rules: { add: [{ id: 'no-debugger', pattern: '^debugger' }] } });
  box.write({ 'a.js': 'debugger; // TODO\nalert(1);\n' });
  const { verdict, findings } = await box.lapping(['review', '--stages', 'rules']);
  expect(verdict).toBe('findings');
  expect(findings.map(({ rule, line }) => [rule, line])).toEqual([
    ['no-alert', 2],
    ['no-debugger', 1],
  ]);
});
