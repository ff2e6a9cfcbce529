import { expect, test } from 'vitest';
import { building, GOOD, HALVE } from '../build/support.ts';
import { FIXED, fixing, RUN, uncommitted } from '../support/scenario.ts';

const files = { 'other.js': 'other\n' };
const creeping = () => uncommitted(fixing({ write: { 'half.js': FIXED, 'other.js': 'rewritten\n' } }), { files });
const CODEX = { env: { CODEX_THREAD_ID: 'thread' } };
const WIDEN = ['resume', '--decide', 'F1=widen'];
const BY_CODEX = { paths: ['other.js'], allowances: [], decidedBy: 'Codex' };
const BY_USER = { paths: ['other.js'], allowances: [] };

test("an agent's widening is its own in the journal, the contract and every report", async () => {
  const box = creeping();
  await box.lapping(RUN);
  const report = await box.lapping(WIDEN, CODEX);
  expect(report).toMatchObject({
    verdict: 'pass',
    widenings: [BY_CODEX],
    contract: { inScope: ['`other.js` - widened by the calling agent (Codex)'] },
    findings: [{ decidedBy: 'Codex', reason: expect.stringMatching(/^the calling agent \(Codex\) widened/) }],
  });
  const stored = box.filesUnder(`.git/lapping/runs/${report.run}`);
  expect(stored['journal.jsonl']).toMatch(/"contract-widened".*"decidedBy":"Codex"/);
  expect(stored['contract.md']).toContain('widened by the calling agent (Codex)');
  for (const format of ['text', 'markdown', 'html']) {
    const { stdout } = await box.spawn(['show', '--format', format]);
    expect(stdout).toMatch(/The calling agent .?\(Codex.?\) widened the contract by other/);
    expect(stdout).not.toMatch(/you widened/i);
  }
});

test("the user's widening stays the user's in a run that an agent started", async () => {
  const box = creeping();
  await box.lapping(RUN, CODEX);
  const report = await box.lapping(WIDEN);
  expect(report.widenings).toEqual([BY_USER]);
  expect(report.notes).toContain('You widened the contract by other.js.');
});

test.each([
  ['an agent', CODEX, {}, BY_CODEX],
  ['the user', {}, CODEX, BY_USER],
])('--on-stretch widen from %s is theirs, whoever resumes the run', async (_, starter, resumer, widening) => {
  const box = creeping();
  expect((await box.lapping([...RUN, '--on-stretch', 'widen', '--max-calls', '1'], starter)).verdict).toBe('paused');
  expect((await box.lapping(['resume', '--max-calls', '9'], resumer)).widenings).toEqual([widening]);
});

test('an agent that keeps its own stretching edit has widened the contract', async () => {
  const box = uncommitted(fixing(), { files });
  await box.lapping([...RUN, '--fixer', 'me']);
  box.write({ 'half.js': FIXED, 'other.js': 'mine\n' });
  await box.lapping(['resume']);
  expect(await box.lapping(WIDEN, CODEX)).toMatchObject({ verdict: 'pass', widenings: [BY_CODEX] });
});

test.each([
  ['an answer', [], ['resume', '--decide', 'widen']],
  ['a flag', ['--on-stretch', 'widen'], ['show']],
])("a build's widening by %s is the agent's", async (_, flags, then) => {
  const padded = { write: { ...GOOD.write, 'package.json': '{ "dependencies": { "left-pad": "1.0.0" } }\n' } };
  const box = building({ build: [padded] }, {}, { files: { 'package.json': '{}\n' } });
  await box.lapping([...HALVE, ...flags], CODEX);
  const report = await box.lapping(then, CODEX);
  expect(report.widenings).toMatchObject([{ allowances: [expect.stringContaining('left-pad')], decidedBy: 'Codex' }]);
  expect(report.notes.join()).toContain('The calling agent (Codex) widened the contract to allow this');
});

test("a dismissal is the agent's too, and the name that an agent gives itself stays a name", async () => {
  const box = creeping();
  await box.lapping(RUN);
  const env = { LAPPING_CALLER: 'my `agent`\n## Goal' };
  expect((await box.lapping(['resume', '--decide', 'F1=dismiss:intended'], { env })).findings).toMatchObject([
    { decidedBy: 'my agent Goal', reason: 'dismissed by the calling agent (my agent Goal): intended' },
  ]);
});
