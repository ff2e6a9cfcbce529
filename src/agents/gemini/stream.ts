import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { z } from 'zod';
import type { Environment } from '../../process/environment.ts';
import type { ProgramResult } from '../../process/run-program.ts';
import { type AgentRequest, type Failure, failure, type Reply } from '../agent.ts';
import { findDamagedEvent } from '../damaged-stream.ts';
import { type Denial, sortDenials } from '../denials.ts';
import { describeExit, parseJsonLines, providerFailure } from '../launch.ts';
import { orLimitOnStderr } from '../stderr-limit.ts';
import { READ_TOOLS } from './home.ts';
import { SIGN_IN } from './sign-in.ts';

const EXIT_SIGNED_OUT = 41;
const DENIAL_TYPES = ['policy_violation', 'tool_not_registered', 'path_not_in_workspace', 'permission_denied'];
// A path that is refused before the tool runs has the same type as a mistyped argument.
const DENIAL_WORDING = /not in workspace|ignored by configured|invalid path/i;

const tokensSchema = z.object({ input_tokens: z.number(), output_tokens: z.number(), cached: z.number().optional() });

const eventSchema = z.object({
  type: z.string(),
  role: z.string().optional(),
  content: z.string().optional(),
  status: z.string().optional(),
  message: z.string().optional(),
  tool_id: z.string().optional(),
  tool_name: z.string().optional(),
  parameters: z.record(z.string(), z.unknown()).optional(),
  error: z.object({ type: z.string().optional(), message: z.string().optional() }).optional(),
  stats: tokensSchema
    .extend({ total_tokens: z.number(), models: z.record(z.string(), tokensSchema).default({}) })
    .optional(),
});
type Event = z.infer<typeof eventSchema>;

export function readStream(program: ProgramResult, request: AgentRequest, env: Environment): Reply {
  const events = parseJsonLines(program.stdout, eventSchema);
  const result = events.findLast(({ type }) => type === 'result');
  const stats = result?.stats;
  // Thinking is paid for as output, and shows in the total alone.
  const usage = stats?.total_tokens
    ? {
        inputTokens: stats.input_tokens,
        outputTokens: Math.max(stats.output_tokens, stats.total_tokens - stats.input_tokens),
        cachedInputTokens: stats.cached,
      }
    : undefined;
  const failed = findFailure(events, result, program, env) ?? findDamagedEvent(program.stdout);
  if (failed) return { ...failed, usage };

  const lastTurn = events.slice(events.findLastIndex(({ type }) => type === 'tool_result') + 1);
  // The first event names only what was asked for. A model that gave nothing but errors is listed here too.
  const served = Object.entries(stats?.models ?? {}).flatMap(([id, tokens]) => (tokens.output_tokens > 0 ? id : []));
  const { deniedReads, notes } = sortDenials(denialsIn(events, request), request.copy, request);
  return {
    kind: 'answer',
    text: lastTurn.map(({ role, content = '' }) => (role === 'assistant' ? content : '')).join(''),
    model: served[0],
    deniedReads,
    notes: [...notes, ...(served.length > 1 ? [`was served by ${served.join(', then ')}`] : [])],
    usage,
  };
}

/** It also ends with `success` where it has stopped the model itself, as in a loop, and says so in an `error` event. */
function findFailure(
  events: Event[],
  result: Event | undefined,
  program: ProgramResult,
  env: Environment,
): Failure | undefined {
  const explained = result?.error?.message;
  if (program.exitCode === EXIT_SIGNED_OUT) {
    const { reason } = providerFailure(explained ?? `Gemini CLI ${describeExit(program)}`, undefined, env, SIGN_IN);
    return failure('signed-out', reason, SIGN_IN);
  }
  const stopped = events.findLast(({ type }) => type === 'error');
  if (stopped && program.exitCode === 0) return failure('malformed', `it stopped early: ${stopped.message}`);
  if (explained !== undefined) {
    // The message has advice after its first line, and the status only where it quotes the reply's body.
    const [message = ''] = explained.split(/(?<=\])\n/);
    const status = /API key not valid|API_KEY_INVALID/.test(message) ? 401 : /"code": ?(\d{3})\b/.exec(message)?.[1];
    const isQuota = /QuotaError/.test(result?.error?.type ?? '');
    return orLimitOnStderr(providerFailure(message, Number(status ?? (isQuota ? 429 : 0)), env, SIGN_IN), program, env);
  }
  if (program.exitCode === 0 && result?.status === 'success') return undefined;
  return providerFailure(`Gemini CLI gave no answer and ${describeExit(program)}`, undefined, env, SIGN_IN);
}

function denialsIn(events: readonly Event[], request: AgentRequest): Denial[] {
  const uses = new Map(events.flatMap((event) => (event.type === 'tool_use' ? [[event.tool_id, event]] : [])));
  return events.flatMap(({ type, tool_id: id, error }) => {
    const isDenial = DENIAL_TYPES.includes(error?.type ?? '') || DENIAL_WORDING.test(error?.message ?? '');
    if (type !== 'tool_result' || !isDenial) return [];
    const { tool_name: tool = 'a tool', parameters } = uses.get(id) ?? {};
    const path = [parameters?.file_path, parameters?.dir_path].find((each) => typeof each === 'string') ?? '';
    // It refuses any path through node_modules or .git, without looking whether there is one.
    return { tool, path, isRead: READ_TOOLS.includes(tool) && existsSync(resolve(request.copy, path)) };
  });
}
