import { z } from 'zod';
import type { Usage } from '../../model/call.ts';
import { parseJson } from '../../model/json.ts';
import type { Environment } from '../../process/environment.ts';
import type { ProgramResult } from '../../process/run-program.ts';
import { type AgentRequest, type Failure, failure, type Reply } from '../agent.ts';
import { findDamagedEvent } from '../damaged-stream.ts';
import { sortDenials } from '../denials.ts';
import { describeExit, parseJsonLines, providerFailure } from '../launch.ts';
import { orLimitOnStderr } from '../stderr-limit.ts';
import type { AgentProfile } from './config.ts';

export const VARIANT = 'high';
export const SIGN_IN = 'Run `opencode auth login`, or set DEEPSEEK_API_KEY or OPENCODE_API_KEY.';
// An ordinary failure, such as a missing file, has the same status; only the text tells them apart.
const DENIAL = /specified a rule|rejected permission|unavailable tool/;

// OpenCode counts cached input and reasoning apart, where the other vendors include them.
const tokensSchema = z.object({
  input: z.number(),
  output: z.number(),
  reasoning: z.number().default(0),
  cache: z.object({ read: z.number(), write: z.number() }).default({ read: 0, write: 0 }),
});

const eventSchema = z.object({
  type: z.string(),
  sessionID: z.string().optional(),
  part: z
    .object({
      text: z.string().optional(),
      reason: z.string().optional(),
      tokens: tokensSchema.optional(),
      tool: z.string().optional(),
      state: z.object({ error: z.string().optional(), input: z.record(z.string(), z.unknown()).optional() }).optional(),
    })
    .optional(),
  error: z
    .object({
      name: z.string().optional(),
      data: z.object({ message: z.string().optional(), statusCode: z.number().optional() }).optional(),
    })
    .optional(),
});

export function readStream(program: ProgramResult, request: AgentRequest, cwd: string, env: Environment): Reply {
  const events = parseJsonLines(program.stdout, eventSchema);
  const errorEvent = events.find((event) => event.type === 'error');
  if (errorEvent) {
    const { message = errorEvent.error?.name ?? 'OpenCode reported an error', statusCode } =
      errorEvent.error?.data ?? {};
    const failed = providerFailure(statusCode ? `${statusCode}: ${message}` : message, statusCode, env, SIGN_IN);
    return orLimitOnStderr(failed, program, env);
  }
  if (program.exitCode !== 0) {
    if (program.stderr.includes('Session not found'))
      return failure('lost-session', 'OpenCode no longer has that session');
    return providerFailure(`OpenCode ${describeExit(program)}`, undefined, env, SIGN_IN);
  }
  const damage = findDamagedEvent(program.stdout);
  if (damage) return damage;
  const lastStep = events.slice(
    Math.max(
      0,
      events.findLastIndex((event) => event.type === 'step_start'),
    ),
  );
  const reason = lastStep.findLast((event) => event.type === 'step_finish')?.part?.reason;
  if (reason === 'length') return failure('malformed', 'the answer was cut off');
  if (reason !== 'stop')
    return orLimitOnStderr(
      failure('malformed', `the answer did not finish (${reason ?? 'no last step'})`),
      program,
      env,
    );

  const denials = events.flatMap(({ part }) => {
    if (!part?.tool || !DENIAL.test(part.state?.error ?? '')) return [];
    const path = [part.state?.input?.filePath, part.state?.input?.path].find((each) => typeof each === 'string') ?? '';
    return { tool: part.tool, path, isRead: ['read', 'grep', 'glob'].includes(part.tool) };
  });
  return {
    kind: 'answer',
    text: lastStep.flatMap(({ type, part }) => (type === 'text' ? (part?.text ?? '') : [])).join('\n'),
    // The events name no model. The caller confirms this one against the export.
    model: request.model.id,
    session: events.find((event) => event.sessionID)?.sessionID,
    ...sortDenials(denials, cwd, request),
    usage: sumTokens(events.flatMap(({ part }) => part?.tokens ?? [])),
  };
}

function sumTokens(steps: readonly z.infer<typeof tokensSchema>[]): Usage | undefined {
  if (steps.length === 0) return undefined;
  return {
    inputTokens: steps.reduce((sum, { input, cache }) => sum + input + cache.read + cache.write, 0),
    outputTokens: steps.reduce((sum, { output, reasoning }) => sum + output + reasoning, 0),
    cachedInputTokens: steps.reduce((sum, { cache }) => sum + cache.read, 0),
  };
}

const exportSchema = z.object({
  messages: z.array(
    z.object({
      info: z.object({
        role: z.string(),
        agent: z.string().optional(),
        providerID: z.string().optional(),
        modelID: z.string().optional(),
        variant: z.string().optional(),
      }),
    }),
  ),
});

/** Confirms that every step of this round ran as the agent, model and variant that were asked for. */
export function checkExport(exported: string, request: AgentRequest, profile: AgentProfile): Failure | undefined {
  const messages = parseJson(exported, exportSchema)?.messages.map(({ info }) => info) ?? [];
  const steps = messages.slice(messages.findLastIndex(({ role }) => role === 'user') + 1);
  if (steps.length === 0)
    return failure('unsafe', "OpenCode's export does not show this round, so its model is unknown");
  const expected = `${profile.name} on ${request.model.id}, variant ${VARIANT}`;
  const actual = steps
    .map(({ agent, providerID, modelID, variant }) => `${agent} on ${providerID}/${modelID}, variant ${variant}`)
    .find((step) => step !== expected);
  return actual ? failure('unsafe', `OpenCode's export shows ${actual}; expected ${expected}`) : undefined;
}
