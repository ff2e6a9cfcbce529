import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { lstatIfPresent } from '../../process/files.ts';
import type { ProgramResult } from '../../process/run-program.ts';
import { type AgentRequest, failure, type Reply } from '../agent.ts';
import { findDamagedEvent } from '../damaged-stream.ts';
import { describeExit, parseJsonLines, providerFailure } from '../launch.ts';
import { orLimitOnStderr } from '../stderr-limit.ts';
import { resetTimeIn } from './quota.ts';
import type { CodexConnection } from './user-config.ts';

export const SIGN_IN = 'Run `codex login`, or set CODEX_API_KEY.';

const itemSchema = z.object({
  type: z.string(),
  text: z.string().optional(),
  message: z.string().optional(),
  command: z.string().optional(),
  aggregated_output: z.string().nullish(),
  exit_code: z.number().nullish(),
});

const eventSchema = z.union([
  z.object({ type: z.literal('thread.started'), thread_id: z.string() }),
  z.object({ type: z.literal('item.completed'), item: itemSchema }),
  z.object({
    type: z.literal('turn.completed'),
    usage: z
      .object({ input_tokens: z.number(), cached_input_tokens: z.number().optional(), output_tokens: z.number() })
      .nullish(),
  }),
  z.object({ type: z.literal('turn.failed'), error: z.object({ message: z.string() }) }),
]);

const turnContextSchema = z.object({ type: z.literal('turn_context'), payload: z.object({ model: z.string() }) });

export function readStream(program: ProgramResult, request: AgentRequest, { home, env }: CodexConnection): Reply {
  const events = parseJsonLines(program.stdout, eventSchema);
  const failed = events.find((event) => event.type === 'turn.failed')?.error.message;
  if (failed?.includes('max_output_tokens')) return failure('malformed', 'the answer was cut off');
  const completed = events.find((event) => event.type === 'turn.completed');
  if (failed !== undefined || !completed || program.exitCode !== 0) {
    const message = failed ?? `Codex did not finish its turn and ${describeExit(program)}`;
    const refusal = orLimitOnStderr(providerFailure(message, undefined, env, SIGN_IN), program, env);
    return refusal.cause === 'limit' ? { ...refusal, resetsAt: resetTimeIn(refusal.reason) } : refusal;
  }
  const damage = findDamagedEvent(program.stdout);
  if (damage) return damage;

  const items = events.flatMap((event) => (event.type === 'item.completed' ? event.item : []));
  const reroute = items.flatMap(({ message }) => /^model rerouted: \S+ -> (\S+)/.exec(message ?? '') ?? []);
  const thread = events.find((event) => event.type === 'thread.started')?.thread_id;
  const { usage } = completed;
  return {
    kind: 'answer',
    text: items.findLast((item) => item.type === 'agent_message')?.text ?? '',
    model: reroute.at(-1) ?? modelInRollout(home, thread) ?? request.model.id,
    deniedReads: items.flatMap((item) => deniedRead(item, request) ?? []),
    notes: reroute.slice(-2, -1).map((line) => `said: ${line}`),
    usage: usage
      ? {
          inputTokens: usage.input_tokens,
          outputTokens: usage.output_tokens,
          cachedInputTokens: usage.cached_input_tokens,
        }
      : undefined,
  };
}

/** The stream is no audit log, so this sees only the denials that Codex chose to show. */
function deniedRead(item: z.infer<typeof itemSchema>, request: AgentRequest): string | undefined {
  if (item.type !== 'command_execution' || !item.exit_code) return undefined;
  const output = item.aggregated_output ?? '';
  if (/^(bwrap|sandbox-exec): /.test(output)) return `every file (${output.split('\n')[0]})`;
  const isRead = /\b(cat|sed|head|tail|rg|grep|nl)\b[^>]*$/.test(item.command ?? '');
  const denial = output.split('\n').find((line) => /^\w+: .*(Permission denied|Operation not permitted)/.test(line));
  return isRead && denial && [request.copy, request.materials].some((folder) => denial.includes(folder))
    ? denial
    : undefined;
}

/** The stream never names the model; the saved session does. */
function modelInRollout(home: string, thread: string | undefined): string | undefined {
  const newest = (folder: string): string[] =>
    lstatIfPresent(folder)
      ? readdirSync(folder)
          .filter((name) => /^\d+$/.test(name))
          .sort()
          .slice(-2)
          .map((name) => join(folder, name))
      : [];
  for (const day of newest(join(home, 'sessions')).flatMap(newest).flatMap(newest)) {
    const rollout = readdirSync(day).find((name) => name.endsWith(`-${thread}.jsonl`));
    if (rollout)
      return parseJsonLines(readFileSync(join(day, rollout), 'utf8'), turnContextSchema).at(-1)?.payload.model;
  }
  return undefined;
}
