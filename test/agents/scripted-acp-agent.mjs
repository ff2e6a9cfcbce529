// A SCRIPTED agent that speaks ACP through the protocol's own SDK, which checks every message that lapping sends.
// It plays the steps that its script lists for the role in the prompt, and logs what it hears beside the script.
import { spawn } from 'node:child_process';
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { Readable, Writable } from 'node:stream';
import { agent, ndJsonStream, RequestError } from '@agentclientprotocol/sdk';

const script = JSON.parse(readFileSync(process.argv[2], 'utf8'));
const log = (entry) => appendFileSync(join(dirname(process.argv[2]), 'calls.jsonl'), `${JSON.stringify(entry)}\n`);
const OPTIONS = ['allow_always', 'reject_always', 'allow_once', 'reject_once'];
const ANSWERS = {
  reviewer: () => ({ findings: [] }),
  verifier: () => ({ verdicts: [{ id: 'F1', verdict: 'confirmed', scope: 'in-scope', reason: 'scripted' }] }),
  write: () => ({ criteria: ['It halves', 'It is tested'] }),
  builder: () => ({ summary: 'Scripted work' }),
  independent: () => ({ scores: { fit: 9 }, findings: [] }),
  fixer: () => ({ fixed: ['F1'], declined: [] }),
};
const modelOption = (currentValue) => [
  { id: 'm', name: 'Model', category: 'model', type: 'select', currentValue, options: [] },
];
let calls = 0;

async function play(step, client, role) {
  const update = (update, sessionId = 's') => client.notify('session/update', { sessionId, update });
  if (step.say !== undefined)
    await update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: step.say } }, step.session);
  if (step.think) await update({ sessionUpdate: 'agent_thought_chunk', content: { type: 'text', text: step.think } });
  if (step.raw) process.stdout.write(step.raw.repeat(step.times ?? 1));
  if (step.stderr) console.error(step.stderr);
  if (step.request) log({ role, refused: await client.request(...step.request).catch(({ code }) => code) });
  if (step.daemon) {
    const child = spawn('sleep', ['600'], { detached: true, stdio: 'inherit' });
    log({ role, pids: [process.pid, child.pid] });
  }
  if (step.tool) await useTool(step, client, role, update);
  if (step.hang) await new Promise(() => setInterval(() => {}, 1000));
  if (step.error) throw new RequestError(...step.error);
  if (step.exit !== undefined) process.exit(step.exit);
}

async function useTool(
  { tool: kind, path, rawInput, write, asks = true, asksAs = kind, options = OPTIONS, status },
  client,
  role,
  update,
) {
  const call = { toolCallId: `call-${++calls}`, title: `scripted ${kind}`, locations: path && [{ path }], rawInput };
  await update({ sessionUpdate: 'tool_call', ...call, kind });
  let choice = 'allow_once';
  if (asks) {
    const { outcome } = await client.request('session/request_permission', {
      sessionId: 's',
      toolCall: { toolCallId: call.toolCallId, kind: asksAs },
      options: options.map((name) => ({ optionId: name, name, kind: name })),
    });
    choice = outcome.optionId ?? outcome.outcome;
    log({ role, choice });
  }
  status ??= choice === 'allow_once' ? 'completed' : 'failed';
  if (write && status === 'completed') writeFileSync(resolve(path), write);
  await update({ sessionUpdate: 'tool_call_update', toolCallId: call.toolCallId, status });
}

agent({ name: 'scripted' })
  .onRequest('initialize', () => ({
    protocolVersion: script.version ?? 1,
    agentCapabilities: { sessionCapabilities: { additionalDirectories: {} } },
  }))
  .onRequest('session/new', ({ params }) => {
    log({ role: 'session', ...params, env: process.env });
    if (script.signedOut) throw RequestError.authRequired();
    return { sessionId: 's', configOptions: script.model && modelOption(script.model) };
  })
  .onRequest('session/set_config_option', ({ params }) => ({
    configOptions: modelOption(script.keepsModel ? script.model : params.value),
  }))
  .onRequest('session/prompt', async ({ params, client }) => {
    const [{ text }] = params.prompt;
    if (!text.includes('###'))
      return play({ say: '{"findings": []}' }, client).then(() => ({ stopReason: 'end_turn' }));
    const role = /### Your role: (\w+)/.exec(text)[1];
    log({ role: 'prompt', text });
    const steps = (text.includes('since-last-review') ? undefined : script[role]) ?? [];
    for (const step of steps) await play(step, client, role);
    if (!steps.some(({ say }) => say !== undefined)) await play({ say: JSON.stringify(ANSWERS[role]()) }, client);
    return { stopReason: steps.at(-1)?.stop ?? 'end_turn', usage: script.usage };
  })
  .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
