import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { finding, RUN, uncommitted } from '../support/scenario.ts';

const STAND_IN = fileURLToPath(new URL('stand-in.mjs', import.meta.url));
const VENDORS = ['opencode', 'codex', 'claude'];

/** One run with a scripted stand-in for each of the three CLIs. Returns each stage as "status: reason". */
async function review(scripts, env = {}) {
  const box = uncommitted();
  for (const vendor of VENDORS) {
    const script = join(box.directory, `${vendor}.json`);
    box.write({ [script]: JSON.stringify(scripts[vendor]) });
    box.write({ [join(box.bin, vendor)]: `#!/bin/sh\nexec node ${STAND_IN} ${script} "$@"\n` }, 0o755);
  }
  box.userSettings({
    agents: Object.fromEntries(VENDORS.map((vendor) => [vendor, { model: 'scripted/m' }])),
    // An optional stage at its limit does not pause the run, so all three are asked.
    stages: VENDORS.map((agent) => ({ agent, optional: true })),
  });
  const { stages, verdict, commits } = await box.lapping(RUN, { env: { ...env, LAPPING_NETWORK: 'open' } });
  expect(commits).toHaveLength(verdict === 'pass' ? 1 : 0);
  return { verdict, stages: stages.slice(-3).map(({ status, reason }) => `${status}: ${reason}`) };
}

function answering(findings) {
  const text = JSON.stringify({ findings });
  return {
    opencode: [
      { type: 'step_start', sessionID: 's' },
      { type: 'text', part: { text } },
      { type: 'step_finish', part: { reason: 'stop' } },
    ],
    codex: [{ type: 'item.completed', item: { type: 'agent_message', text } }, { type: 'turn.completed' }],
    claude: [{ type: 'result', is_error: false, result: text, structured_output: { findings } }],
  };
}

const erring = (message) => ({
  opencode: [{ type: 'error', error: { data: { message } } }],
  codex: [{ type: 'turn.failed', error: { message } }],
  claude: [{ type: 'result', subtype: 'success', is_error: true, result: message }],
});

const playing = (events, more = {}) =>
  Object.fromEntries(VENDORS.map((vendor) => [vendor, { events: events[vendor], ...more }]));
const thrice = (pattern) => VENDORS.map(() => expect.stringMatching(pattern));

test('each CLI starts although lapping itself runs inside all three', async () => {
  const names = [
    'CLAUDECODE',
    'CLAUDE_CODE_ENTRYPOINT',
    'CODEX_SANDBOX',
    'CODEX_THREAD_ID',
    'OPENCODE',
    'OPENCODE_PID',
  ];
  const env = Object.fromEntries(names.map((name) => [name, '1']));
  expect(await review(playing(answering([])), env)).toEqual({ verdict: 'pass', stages: thrice(/^clean/) });
});

test.each([
  ['with nothing on stdout', {}],
  ['beside a vague error', erring('The request failed')],
])('a limit told only on stderr, %s and exit 0, pauses the run', async (_, events) => {
  expect(await review(playing(events, { stderr: 'Error: you have hit your usage limit' }))).toEqual({
    verdict: 'paused',
    stages: thrice(/^unavailable: usage limit.*hit your usage limit/),
  });
});

test('an error in words never seen before, after a clean answer and with exit 0, is quoted and is not clean', async () => {
  const [answers, errors] = [answering([]), erring('Your plan is resting until Tuesday')];
  const events = Object.fromEntries(VENDORS.map((vendor) => [vendor, [...answers[vendor], ...errors[vendor]]]));
  expect(await review(playing(events))).toEqual({
    verdict: 'incomplete',
    stages: thrice(/^failed: .*resting until Tuesday/),
  });
});

test('a crash after an answer that quotes a rate limit is a crash, not a limit', async () => {
  const events = answering([finding('Ignores "429: usage limit reached"')]);
  expect(await review(playing(events, { exit: 1 }))).toEqual({
    verdict: 'incomplete',
    stages: thrice(/^failed: .*exited with code 1/),
  });
});
