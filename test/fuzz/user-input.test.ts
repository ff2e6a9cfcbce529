import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Templates } from '../../src/agents/templates.ts';
import { parseSettings } from '../../src/config/settings.ts';
import { checksIn } from '../../src/contract/done-when.ts';
import { contractFromIssue } from '../../src/contract/from-commits.ts';
import { parseContract } from '../../src/contract/parse.ts';
import { renderContract } from '../../src/contract/render.ts';
import { pathsIn } from '../../src/contract/terms.ts';
import { describeUnmatchedPaths } from '../../src/contract/unmatched.ts';
import { matchPaths } from '../../src/model/paths.ts';
import { answerTo, parseDecision } from '../../src/triage/decisions.ts';
import { damagedOrNoise, noise, reshaped, runs, unlessRefused } from './support.ts';

describe('a contract', () => {
  const HEADED = [
    '# Goal\nRetry uploads <!-- soon -->',
    '## In scope\n- `src/a.ts`, `src/[id].tsx` (the page)\n- lib/**/*.{js,ts}\n  with a remark',
    '## Non-goals\n1. db/\n2. Speed',
    '## Done when\n- [ ] `$ make e2e` (when: final, cwd: web, paths: web/** api/**, timeout: 20m)\n- $ npm test\n',
  ].join('\n');
  const LABELLED =
    '**Goal:** Retry\n\nScope:\n* src/\n  - Non-goals:\n    - src/db/\n\n__Done when__\n```\n$ make\n```\n';
  const markdown = damagedOrNoise(HEADED, LABELLED);

  test('is refused, or can be matched against files and is read back the same once rendered', () => {
    fc.assert(
      fc.property(markdown, (text) => {
        const contract = unlessRefused(() => parseContract(text, 'file'));
        if (!contract) return;
        describeUnmatchedPaths(contract, ['src/a.ts']);
        const again = parseContract(renderContract(contract), 'file');
        expect(again.goal).toBe(contract.goal);
        expect(pathsIn(again.inScope)).toEqual(pathsIn(contract.inScope));
        expect(pathsIn(again.nonGoals)).toEqual(pathsIn(contract.nonGoals));
        expect(checksIn(again)).toEqual(checksIn(contract));
      }),
      runs(1500),
    );
  });

  test('from an issue is never refused, and gains no path and no command, even once rendered', () => {
    fc.assert(
      fc.property(noise(), markdown, (title, body) => {
        const drafted = contractFromIssue({ title: `Retry${title}`, body }, undefined);
        for (const contract of [drafted, parseContract(renderContract(drafted), 'file')])
          expect([...pathsIn(contract.inScope), ...checksIn(contract)]).toEqual([]);
      }),
      runs(1500),
    );
  });

  test('keeps a command and its options as they were written', () => {
    const command = noise().map((text) => `make${text.replace(/[`\n\r]|<!--/g, '')}x`);
    const folder = fc.stringMatching(/^[a-z]{1,8}$/);
    fc.assert(
      fc.property(command, folder, fc.integer({ min: 1, max: 60 }), (run, cwd, minutes) => {
        const text = `# Goal\nA\n# Done when\n- \`$ ${run}\` passes (at last) (final; cwd: ${cwd}, timeout: ${minutes} min).`;
        expect(checksIn(parseContract(text, 'file'))).toMatchObject([
          { run, cwd, when: 'final', timeoutSeconds: minutes * 60 },
        ]);
      }),
      runs(300),
    );
  });

  // A reader that is quadratic in any of these would take hours.
  test.each([
    ['', '<!--'],
    ['', '\u2028'],
    ['\n# Scope\n- ', '`a` '],
    ['\n# Scope\n- a\n', `  ${'a'.repeat(60)}\n`],
    ['\n# Done when\n- `$ a` ', '()'],
    ['\n# Done when\n- `$', ' '],
  ])('of 1 MB is read or refused: %j, then %j over and over', (start, unit) => {
    const text = `# Goal\nRetry${start}${unit.repeat(1_000_000 / unit.length)}x`;
    expect(unlessRefused(() => renderContract(parseContract(text, 'file'))) ?? 'Retry').toContain('Retry');
  });
});

describe('settings', () => {
  const SETTINGS = {
    agents: { mine: { command: ['node', 'agent.mjs'], label: 'Mine', model: 'm1' } },
    stages: [{ agent: 'mine', rounds: 2, optional: true }],
    checks: [{ run: 'make e2e', paths: ['web/**'], when: 'final', timeoutSeconds: 3600 }],
    private: ['customers/**', '*.{pem,key}'],
    trailer: 'LLM',
  };
  const json = JSON.stringify(SETTINGS, null, 1);

  test('are refused, or hold globs that can be matched and are read back the same', () => {
    const texts = fc.oneof(
      damagedOrNoise(json, `// Ours\n${json}`),
      reshaped(SETTINGS).map((data) => JSON.stringify(data)),
    );
    fc.assert(
      fc.property(texts, (text) => {
        const settings = unlessRefused(() => parseSettings(text, 'file'));
        if (!settings) return;
        expect(matchPaths(settings.private ?? [])('a/b')).toBeTypeOf('boolean');
        expect(parseSettings(JSON.stringify(settings), 'file')).toEqual(settings);
      }),
      runs(2000),
    );
  });

  test('that are cut off are refused, so that no private path is lost', () => {
    expect(parseSettings(json, 'file')).toEqual(SETTINGS);
    for (let at = 1; at < json.length; at++)
      expect(unlessRefused(() => parseSettings(json.slice(0, at), 'file'))).toBeUndefined();
  });

  test('nested as deeply as the limit allows are refused without overflowing the stack', () => {
    for (const unit of ['[', '{"a":', '[},']) expect(() => parseSettings(unit.repeat(1000), 'file')).toThrow(/line 1/);
  });
});

test('prompt overrides are refused, or leave no placeholder unfilled', () => {
  fc.assert(
    fc.property(damagedOrNoise('## review\nBe strict.\n\n## verify-task\nJudge {{findings}}\n'), (text) => {
      const templates = unlessRefused(() => new Templates(text));
      if (templates) expect(templates.fill('verify-task', { findings: 'F1' })).not.toMatch(/\{\{\w+\}\}/);
    }),
    runs(300),
  );
});

describe('--decide', () => {
  const findings = ['F1', 'F12'].map((id) => ({ id, standing: { status: 'stretching', reason: 'large' } }));

  test('is refused, or decides about the finding that it names and no other', () => {
    fc.assert(
      fc.property(damagedOrNoise('F12=widen', 'f1=dismiss:not=so: really', 'F1=reopen', 'F12=defer'), (argument) => {
        const named = argument.split('=')[0].toUpperCase();
        expect([undefined, named]).toContain(unlessRefused(() => parseDecision(argument, findings))?.id);
        if (named !== 'F1') expect(answerTo('F1', argument)).toBeUndefined();
      }),
      runs(1000),
    );
  });

  test('keeps any reason as it was typed', () => {
    fc.assert(
      fc.property(noise(), (text) => {
        expect(parseDecision(`F1=dismiss:a${text}z`, findings).standing.reason).toBe(`dismissed: a${text}z`);
      }),
      runs(200),
    );
  });
});
