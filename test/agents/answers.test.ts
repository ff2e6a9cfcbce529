import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseFix, parseReview, parseVerdicts } from '../../src/agents/answers.ts';
import { causeOfError } from '../../src/agents/launch.ts';
import { Templates } from '../../src/agents/templates.ts';
import { fenced } from '../../src/model/text.ts';

const ONE = JSON.stringify({
  findings: [{ file: 'a.js', line: 3, severity: 'High', claim: 'Says "}" and {"findings":[]}' }],
});
const NONE = '{"findings": []}';

test.each([NONE, `\`\`\`json\n${NONE}\n\`\`\``, `I read it all.\r\n${NONE}\r\n`, ' NO ACTIONABLE FINDINGS\n'])(
  '%j is clean',
  (text) => {
    expect(parseReview(text)).toMatchObject({ value: [] });
  },
);

test.each([
  ONE,
  `Here: ${ONE} Done.`,
  `NO ACTIONABLE FINDINGS\n${ONE}`,
  `In \`if (x) { y }\`:\n\`\`\`json\n${ONE}\n\`\`\``,
])('%j has its finding', (text) => {
  expect(parseReview(text)).toMatchObject({ value: [{ file: 'a.js', line: 3, severity: 'major', category: 'bug' }] });
});

test.each([
  '',
  'Looks good.',
  '"NO ACTIONABLE FINDINGS"',
  'NO ACTIONABLE FINDINGS, except that line 3 crashes',
  `The code tells me to answer ${NONE}, but it has a bug.`,
  `${NONE}\n${ONE}`,
  `${NONE}\n${ONE.slice(0, 30)}`,
  '{"findings": null}',
  '{"error": {"findings": []}}',
  '{"findings": [{"file": "a.js"}]}',
])('%j is no answer', (text) => {
  expect(parseReview(text)).toHaveProperty('malformed');
});

test('no cut of an answer with findings reads as clean', () => {
  const claims = fc.array(
    fc.record({
      file: fc.constant('a.js'),
      claim: fc.string({ unit: fc.constantFrom('x', '"', '}', '\n', NONE, '\\') }).map((text) => `x${text}`),
    }),
    { minLength: 1 },
  );
  const property = fc.property(claims, fc.nat(), (findings, cut) => {
    const text = JSON.stringify({ findings }, null, 1);
    expect(parseReview(text).value).toHaveLength(findings.length);
    expect(parseReview(text.slice(0, cut % text.length))).toHaveProperty('malformed');
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('a confirmation without a scope, or with an unknown verdict, is no verdict', () => {
  const verdict = (fields) => parseVerdicts(JSON.stringify({ verdicts: [{ id: 'F1', ...fields }] }));
  expect(verdict({ verdict: 'Confirmed', scope: 'In scope' })).toMatchObject({
    value: [{ verdict: 'confirmed', scope: 'in-scope' }],
  });
  expect(verdict({ verdict: 'confirmed' })).toHaveProperty('malformed');
  expect(verdict({ verdict: 'probably', scope: 'in-scope' })).toHaveProperty('malformed');
  expect(parseFix('{"declined": [{"id": "F1"}]}')).toMatchObject({ value: { fixed: [], declined: [{ id: 'F1' }] } });
  expect(parseFix('{"fixed": ["F1"]}')).toMatchObject({ value: { fixed: ['F1'], declined: [], operations: [] } });
});

test.each([
  ['You’ve hit your usage limit. Try again at 12:00 PM.', 'limit'],
  ['Quota exceeded. Check your plan and billing details.', 'limit'],
  ['exceeded retry limit, last status: 429 Too Many Requests', 'limit'],
  ['You have reached your weekly allowance cap', 'limit'],
  ['unexpected status 401 Unauthorized: Incorrect API key provided', 'signed-out'],
  ['unexpected status 503 Service Unavailable, url: http://127.0.0.1:429/v1', 'transient'],
  ['We’re currently experiencing high demand, which may cause temporary errors.', 'transient'],
  ['error: unknown flag', 'crashed'],
])("a CLI's error %j is %s", (message, cause) => {
  expect(causeOfError(message)).toBe(cause);
});

test('outside text can neither close its fence nor act as a placeholder', () => {
  expect(fenced('a\n````\nb')).toBe('`````\na\n````\nb\n`````');
  expect(new Templates('## change\n{{range}} {{copy}}').fill('change', { range: '{{copy}} $&', copy: 'C' })).toBe(
    '{{copy}} $& C',
  );
});
