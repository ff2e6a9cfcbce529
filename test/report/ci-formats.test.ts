import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { exactEdits } from '../../src/report/exact-edit.ts';
import { renderAnnotations } from '../../src/report/github.ts';
import { renderHtml } from '../../src/report/html/page.ts';
import { renderMarkdown } from '../../src/report/markdown.ts';
import { renderRdjson } from '../../src/report/rdjson.ts';
import { renderSarif } from '../../src/report/sarif.ts';
import { runs } from '../fuzz/support.ts';
import { fullReport, HOSTILE, PATCH, reported, reportWith, stage } from '../support/reports.ts';
import { readSarif, schemaErrors } from '../support/sarif.ts';

const sarifOf = (report) => readSarif(renderSarif(report, { version: '1.2.3' }));
const diagnosticsOf = (report, line?) => JSON.parse(renderRdjson(report, line)).diagnostics;
const withFinding = (details) => reportWith({ findings: [reported(details)] });
const hostileReport = () => fullReport((text) => `${HOSTILE}${text}`);

/** Each line as the Actions runner reads it. */
function annotationsOf(report) {
  const lines = renderAnnotations(report)
    .trimEnd()
    .split(/\r\n?|\n/);
  return lines.map((line) => {
    const [, level, properties, message] = /^::(error|warning|notice) (.*?)::(.*)$/s.exec(line);
    const pairs = properties.split(',').map((pair) => /^(\w+)=(.*)$/s.exec(pair).slice(1));
    return {
      level,
      ...Object.fromEntries(
        pairs.map(([name, value]) => [name, value.replace(/%(0D|0A|3A|2C|25)/g, decodeURIComponent)]),
      ),
      message: message.replace(/%(0D|0A|25)/g, decodeURIComponent),
    };
  });
}

describe('SARIF', () => {
  test('the schema refuses a log that is wrong', () => {
    const text = renderSarif(fullReport(), { version: '1.2.3' });
    for (const [right, wrong] of [
      ['"error"', '"fatal"'],
      ['"startLine": 2', '"startLine": 0'],
      ['src/retry.ts"', 'a b"'],
    ])
      expect(schemaErrors(JSON.parse(text.replace(right, wrong)))).not.toEqual([]);
  });

  test('the open findings are results, each with a rule that has all that code scanning asks for', () => {
    const { results, tool, invocations } = sarifOf(fullReport());
    expect(
      results.map(({ ruleId, level, partialFingerprints }) => [
        ruleId,
        level,
        partialFingerprints.primaryLocationLineHash,
      ]),
    ).toEqual([
      ['hardcoded-secret', 'error', 'print-F1'],
      ['review/bug', 'error', 'print-F2'],
      ['review/bug', 'warning', 'print-F3'],
      ['no-debug', 'note', 'print-F4'],
    ]);
    const text = { text: expect.stringMatching(/\w/) };
    for (const { ruleId, ruleIndex } of results)
      expect(tool.driver.rules[ruleIndex]).toMatchObject({
        id: ruleId,
        shortDescription: text,
        fullDescription: text,
        help: text,
      });
    expect(tool.driver.rules.map(({ properties }) => properties['security-severity'])).toEqual([
      '9.5',
      undefined,
      undefined,
    ]);
    expect(results[1].locations[0].physicalLocation.region).toEqual({ startLine: 2, endLine: 3 });
    expect(results[1].fixes[0].artifactChanges[0].replacements).toEqual([
      {
        deletedRegion: { startLine: 2, startColumn: 1, endLine: 3, endColumn: 1 },
        insertedContent: { text: '  for (let attempt = 0; attempt < attempts; attempt++) {\n' },
      },
    ]);
    expect(invocations[0].executionSuccessful).toBe(true);
    expect(JSON.stringify(invocations)).toMatch(
      /1 fixed, 1 deferred, 1 rejected.*2 findings are open.*logo.png was not reviewed/,
    );
  });

  test.each([
    ['app/[id] #1?.tsx', 'app/%5Bid%5D%20%231%3F.tsx'],
    ['c:100%/é\n.js', 'c%3A100%25/%C3%A9%0A.js'],
    ['//host/a\ud800', 'host/a%EF%BF%BD'],
    ['', '.'],
  ])('the path %j is the relative URI %s', (file, uri) => {
    expect(sarifOf(withFinding({ file })).results[0].locations[0].physicalLocation.artifactLocation.uri).toBe(uri);
  });

  test('a message holds no placeholder and no link', () => {
    const [{ message }] = sarifOf(withFinding({ claim: 'a{0} [b](1) \\[c](https://x.invalid) \\d' })).results;
    expect(message.text.split('\n')[0]).toBe('a{{0}} \\[b\\](1) \\\\\\[c\\](https://x.invalid) \\d');
    expect(message.markdown).toMatch(/^a\{\{0\}\} \\\[b\\\]/);
  });

  test('more results than code scanning takes are cut, and it is said', () => {
    const findings = Array.from({ length: 25_002 }, () => reported({ reason: '', sources: [] }));
    const [run] = JSON.parse(renderSarif(reportWith({ findings }), { version: '1.2.3' })).runs;
    expect(run.results).toHaveLength(25_000);
    expect(JSON.stringify(run.invocations)).toContain('2 open findings of the least severe did not fit');
  });
});

describe('rdjson', () => {
  test('an open finding is a diagnostic, and an exact patch its suggestion', () => {
    const diagnostics = diagnosticsOf(fullReport());
    expect(diagnostics.map(({ severity }) => severity)).toEqual(['ERROR', 'ERROR', 'WARNING', 'INFO']);
    expect(diagnostics[1]).toEqual({
      message: expect.stringMatching(/^The loop runs.*\(recurring\).*Compare with/s),
      location: { path: 'src/retry.ts', range: { start: { line: 2 }, end: { line: 3 } } },
      severity: 'ERROR',
      code: { value: 'review/bug' },
      suggestions: [
        {
          range: { start: { line: 2 }, end: { line: 2 } },
          text: '  for (let attempt = 0; attempt < attempts; attempt++) {',
        },
      ],
      original_output: expect.stringMatching(/^src\/retry.ts:2: major: The loop/),
    });
  });

  test.each([
    ['of another file', PATCH.replaceAll('retry.ts', 'other.ts')],
    ['of two files', PATCH + PATCH.replaceAll('retry.ts', 'other.ts')],
    ['in two places', `${PATCH}@@ -20,1 +20,1 @@\n-a\n+b\n`],
    ['with CRLF', PATCH.replaceAll('{\n', '{\r\n')],
    ['at an end with no newline', `${PATCH}\\ No newline at end of file\n`],
    ['that changes the mode', PATCH.replace('index', 'old mode 100644\nnew mode 100755\nindex')],
    ['that is damaged', PATCH.replace('-1,5', '-1,2')],
  ])('a patch %s is no suggestion, and is in the message instead', (_, patch) => {
    const [diagnostic] = diagnosticsOf(withFinding({ patch }));
    expect(diagnostic.suggestions).toBeUndefined();
    expect(diagnostic.message).toContain('```diff\ndiff --git');
  });

  test('a patch that two findings share is suggested once', () => {
    expect([...exactEdits([reported({ patch: PATCH }), reported({ id: 'F2', patch: PATCH })]).keys()]).toEqual(['F1']);
  });

  test('applying a suggestion gives what applying its patch gives', () => {
    const lines = fc.array(fc.constantFrom('a', 'b', '', '-- x', '++ y', '\t'), { minLength: 1, maxLength: 7 });
    let suggested = 0;
    const property = fc.property(lines, lines, (before, after) => {
      const [old, now] = [before, after].map((each) => `${each.join('\n')}\n`);
      const patch = createTwoFilesPatch('a/x', 'b/x', old, now, undefined, undefined, {
        context: 3,
        headerOptions: FILE_HEADERS_ONLY,
      });
      for (const { range, text } of diagnosticsOf(withFinding({ file: 'x', patch }))[0].suggestions ?? []) {
        suggested++;
        expect(range.end.line).toBeGreaterThanOrEqual(range.start.line);
        const replacement = text === '' ? [] : text.split('\n');
        expect(before.toSpliced(range.start.line - 1, range.end.line - range.start.line + 1, ...replacement)).toEqual(
          after,
        );
      }
    });
    fc.assert(property, runs(500));
    expect(suggested).toBeGreaterThan(400);
  });
});

describe('GitHub annotations', () => {
  test('the verdict comes first, then each open finding at its level', () => {
    const [verdict, ...findings] = annotationsOf(fullReport());
    expect(verdict).toEqual({
      level: 'notice',
      title: 'lapping: findings',
      message: expect.stringContaining('logo.png (binary)'),
    });
    expect(findings.map(({ level }) => level)).toEqual(['error', 'error', 'warning', 'notice']);
    expect(findings[1]).toMatchObject({
      file: 'src/retry.ts',
      line: '2',
      endLine: '3',
      title: 'lapping F2: major, review/bug',
    });
  });

  test('a path and a claim reach the runner as they were', () => {
    const [file, claim] = ['a,line=9::b%0A\n.js', '100%25 of a::b, %0A'];
    expect(annotationsOf(withFinding({ file, claim }))[1]).toMatchObject({
      file,
      line: '2',
      message: expect.stringContaining(`${claim}\n`),
    });
  });
});

test('hostile text in every field leaves each document valid, and starts no command', () => {
  const report = hostileReport();
  expect(sarifOf(report).results).toHaveLength(4);
  expect(annotationsOf(report)).toHaveLength(5);
  for (const { code } of diagnosticsOf(report)) expect(code.value).toMatch(/^[\w./-]+$/);
  const documents = [
    renderMarkdown(report),
    renderSarif(report, { version: '1' }),
    renderRdjson(report),
    renderHtml(report, new Map()),
  ];
  for (const text of documents) expect(text).not.toMatch(/^\s*::|\\ud800/m);
  for (const text of [...documents, renderAnnotations(report)])
    expect(text.replace(/[\n\t]/g, '')).not.toMatch(/\p{Cc}|\u202e|##\[/u);
});

test.each([0, -3, 2.5, 1e21])('the line %d of a file that does not exist becomes one that consumers take', (line) => {
  const report = withFinding({ line, endLine: 1 });
  const { start, end } = diagnosticsOf(report)[0].location.range;
  expect(start.line).toBe(Math.max(1, start.line | 0));
  expect(end).toEqual(start);
  expect(sarifOf(report).results[0].locations[0].physicalLocation.region.startLine).toBe(start.line);
});

const problem = { message: 'It broke.', suggestion: 'Mend it.' };

test.each([
  ['error', { verdict: 'error', run: null, error: problem }],
  ['incomplete', { verdict: 'incomplete', obstacles: [problem] }],
  ['paused', { verdict: 'paused', stopped: { kind: 'limit', ...problem } }],
  ['mutated', { verdict: 'mutated', stopped: { kind: 'mutated', ...problem } }],
  ['kept from the models', { stages: [stage('one', 'skipped', { reason: 'not reached' })], obstacles: [problem] }],
])('a run that is %s reads as clean in no format', (_, details) => {
  const report = reportWith(details);
  const says = expect.stringMatching(/(has not passed|may be more to find).*It broke\..*Mend it/s);
  const [invocation] = sarifOf(report).invocations;
  expect(invocation.executionSuccessful).toBe(report.verdict === 'findings');
  expect(JSON.stringify(invocation.toolExecutionNotifications.filter(({ level }) => level === 'error'))).toEqual(says);
  expect(diagnosticsOf(report)).toMatchObject([{ severity: 'ERROR', message: says }]);
  expect(annotationsOf(report)).toMatchObject([{ level: 'error', message: says }]);
  for (const text of [renderMarkdown(report), renderHtml(report, new Map())]) {
    expect(text).toEqual(says);
    expect(text).not.toMatch(/no findings/i);
  }
});

test('a red check is an error where only findings are listed, and a pass has none', () => {
  const red = reportWith({
    checks: [{ run: 'make', status: 'red', output: '' }],
    obstacles: [problem],
    findings: [reported({ severity: 'nit' })],
  });
  expect(diagnosticsOf(red).map(({ severity }) => severity)).toEqual(['ERROR', 'INFO']);
  expect(annotationsOf(red)[0].level).toBe('error');
  for (const verdict of ['pass', 'empty']) {
    const report = reportWith({ verdict });
    expect(diagnosticsOf(report)).toEqual([]);
    expect(annotationsOf(report)).toMatchObject([{ level: 'notice', title: `lapping: ${verdict}` }]);
    expect(sarifOf(report)).toMatchObject({ results: [], invocations: [{ executionSuccessful: true }] });
  }
});
