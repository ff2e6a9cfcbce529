import { join } from 'node:path';
import { expect, test } from 'vitest';
import { GOAL, RUN, uncommitted } from '../support/scenario.ts';
import { withLapping } from './support.ts';

const REFUSAL = 'An agent that lapping started cannot start lapping again';

/** The variables that an MCP client, or Codex, leaves a program that it starts. */
const BARE = 'env -i PATH="$PATH" HOME="$HOME" TMPDIR="$TMPDIR"';
const lapping = 'lapping -C "$HOME/../repo"';

const CALL = [
  {
    id: 1,
    method: 'initialize',
    params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'a', version: '1' } },
  },
  { method: 'notifications/initialized' },
  { id: 2, method: 'tools/call', params: { name: 'review_code_changes', arguments: {} } },
].map((message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
/** Keeps the server's stdin open until it has answered the call. */
const CLIENT = '{ cat "$HOME/call"; until [ -n "$(sed -n /structuredContent/p "$HOME/out")" ]; do sleep 0.1; done; } |';

test.each([
  ['--detach', `${lapping} review --detach`, 2],
  ['--detach, without its variables', `${BARE} ${lapping} review --detach`, 2],
  ['stop', `${lapping} stop`, 2],
  ['mcp', `${lapping} mcp </dev/null`, 2],
  ['a tool of mcp, without its variables', `${CLIENT} ${BARE} ${lapping} mcp`, 0],
])('an agent that lapping started is refused %s', async (_, command, exit) => {
  const box = withLapping(uncommitted({ review: [{ sh: `{ ${command}; echo "exit $?"; } >"$HOME/out" 2>&1` }] }));
  box.write({ [join(box.home, 'call')]: CALL.join('') });
  const { run } = await box.lapping([...RUN, '--detach']);
  expect((await box.lapping(['status', '--wait'])).verdict).toBe('pass');
  expect(box.read(join(box.home, 'out'))).toMatch(new RegExp(`${REFUSAL}.*exit ${exit}`, 's'));
  expect(new Set(Object.keys(box.filesUnder('.git/lapping/runs')).map((path) => path.split('/')[0]))).toEqual(
    new Set([run]),
  );
});

test("a detached run's check is no agent, and may detach a review of its own", async () => {
  const check = `lapping review --stages rules ${GOAL[0]} Halve --detach; test $? = 50`;
  const box = withLapping(uncommitted({}, { settings: { checks: [{ run: check, when: 'final' }] } }));
  const { run } = await box.lapping([...RUN, '--detach']);
  await box.lapping(['status', '--wait', run]);
  expect((await box.lapping(['show', run])).checks).toMatchObject([{ status: 'green' }]);
  await box.lapping(['status', '--wait']);
});
