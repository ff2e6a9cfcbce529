import { z } from 'zod';
import type { Usage } from '../../model/call.ts';
import { fromUnixSeconds } from '../../model/quota.ts';
import { unique } from '../../model/text.ts';
import type { Environment } from '../../process/environment.ts';
import type { ProgramResult } from '../../process/run-program.ts';
import { type AgentRequest, type Failure, failure, type Reply } from '../agent.ts';
import { describeExit, parseJsonLines, providerFailure, wasGiven } from '../launch.ts';
import { orLimitOnStderr } from '../stderr-limit.ts';
import { isRefusal, rateLimitSchema, windowsIn } from './quota.ts';

export const SIGN_IN = 'Run `claude auth login`, or set ANTHROPIC_API_KEY.';
const REFUSAL = 'the model refused the task';
const READ_TOOLS = ['Read', 'Grep', 'Glob'];

const resultSchema = z.object({
  type: z.literal('result'),
  subtype: z.string().optional(),
  is_error: z.boolean(),
  result: z.string().nullish(),
  errors: z.array(z.string()).nullish(),
  stop_reason: z.string().nullish(),
  api_error: z.string().nullish(),
  api_error_status: z.number().nullish(),
  structured_output: z.unknown().optional(),
  usage: z
    .object({
      input_tokens: z.number().default(0),
      cache_creation_input_tokens: z.number().nullish(),
      cache_read_input_tokens: z.number().nullish(),
      output_tokens: z.number().default(0),
    })
    .nullish(),
  permission_denials: z
    .array(z.object({ tool_name: z.string(), tool_input: z.record(z.string(), z.unknown()).nullish() }))
    .nullish(),
});
type Result = z.infer<typeof resultSchema>;

const lineSchema = z.union([
  resultSchema,
  z.object({ type: z.literal('assistant'), message: z.object({ model: z.string() }) }),
  z.object({
    type: z.literal('system'),
    subtype: z.literal('init'),
    additional_directories: z.array(z.string()).optional(),
  }),
  z.object({ type: z.literal('rate_limit_event'), rate_limit_info: rateLimitSchema }),
]);
type Line = z.infer<typeof lineSchema>;

/** A call that fails has spent tokens and shown the quota too. */
export function readStream(program: ProgramResult, request: AgentRequest, session: string, env: Environment): Reply {
  const lines = parseJsonLines(program.stdout, lineSchema);
  return {
    ...readReply(lines, program, request, session, env),
    usage: usageOf(lines.findLast((line) => line.type === 'result')),
    windows: windowsIn(lines.flatMap((line) => (line.type === 'rate_limit_event' ? line.rate_limit_info : []))),
  };
}

function usageOf(result: Result | undefined): Usage | undefined {
  if (!result?.usage) return undefined;
  const { input_tokens: fresh, cache_creation_input_tokens: written, cache_read_input_tokens: read } = result.usage;
  return {
    inputTokens: fresh + (written ?? 0) + (read ?? 0),
    outputTokens: result.usage.output_tokens,
    cachedInputTokens: read ?? undefined,
  };
}

/** Neither exit 0 nor `subtype: "success"` means an answer: only a result without error that has structured output. */
function readReply(
  lines: Line[],
  program: ProgramResult,
  request: AgentRequest,
  session: string,
  env: Environment,
): Reply {
  const result = lines.findLast((line) => line.type === 'result');
  if (!result)
    return providerFailure(`Claude Code gave no result and ${describeExit(program)}`, undefined, env, SIGN_IN);
  if (result.stop_reason === 'refusal' && request.role === 'grade') return failure('refused', REFUSAL);
  if (result.is_error || program.exitCode !== 0) return readError(result, lines, program, env);
  if (result.structured_output == null) return failure('malformed', 'the model ended without a structured answer');

  // `init.model` is only what was asked for.
  const served = lines.flatMap((line) =>
    line.type === 'assistant' && line.message.model !== '<synthetic>' ? line.message.model : [],
  );
  const denials = (result.permission_denials ?? []).map(({ tool_name: tool, tool_input: input }) => {
    const path = [input?.file_path, input?.path].find((each) => typeof each === 'string') ?? '.';
    return { tool, path, isBlocking: READ_TOOLS.includes(tool) && wasGiven(path, request.copy, request) };
  });
  // A folder that the CLI cannot add is dropped without a word.
  const folders = lines.find((line) => line.type === 'system')?.additional_directories;
  return {
    kind: 'answer',
    text: JSON.stringify(result.structured_output),
    model: served.at(-1),
    session,
    deniedReads: [
      ...(folders && !folders.includes(request.materials) ? [request.materials] : []),
      ...denials.flatMap(({ path, isBlocking }) => (isBlocking ? path : [])),
    ],
    notes: [
      ...denials.flatMap(({ tool, path, isBlocking }) => (isBlocking ? [] : `was denied ${tool} on ${path}`)),
      ...(unique(served).length > 1 ? [`was served by ${unique(served).join(', then ')}`] : []),
    ],
  };
}

function readError(result: Result, lines: Line[], program: ProgramResult, env: Environment): Failure {
  // Without an error, `result` is the model's answer, which may well quote a rate limit.
  const message =
    result.errors?.join('; ') || (result.is_error && result.result) || `Claude Code ${describeExit(program)}`;
  const quota = lines.findLast((line) => line.type === 'rate_limit_event')?.rate_limit_info;
  if (result.api_error === 'usage_limit_reached' || isRefusal(quota))
    return { ...failure('limit', message), resetsAt: fromUnixSeconds(quota?.resetsAt) };
  if (result.api_error === 'no_credential') return failure('signed-out', message, SIGN_IN);
  if (message.includes('No conversation found')) return failure('lost-session', message);
  if (result.stop_reason === 'refusal') return failure('malformed', REFUSAL);
  if (result.subtype?.startsWith('error_max_'))
    return failure('malformed', `the model gave no valid answer (${result.subtype})`);
  if (result.api_error === 'max_output_tokens' || result.stop_reason === 'max_tokens')
    return failure('malformed', 'the answer was cut off');
  return orLimitOnStderr(providerFailure(message, result.api_error_status, env, SIGN_IN), program, env);
}
