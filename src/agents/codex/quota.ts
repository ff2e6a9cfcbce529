import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { z } from 'zod';
import { parseJson } from '../../model/json.ts';
import { fromUnixSeconds, nameWindow, type QuotaWindow } from '../../model/quota.ts';
import type { Channel } from '../../process/dialogue.ts';
import { makePrivateFolder } from '../../process/files.ts';
import { runProgram } from '../../process/run-program.ts';
import type { AgentSetup } from '../agent.ts';
import { place } from '../launch.ts';
import type { CodexConnection } from './user-config.ts';

const TIMEOUT_SECONDS = 10;
const [INITIALIZE, READ_LIMITS] = [1, 2];

const windowSchema = z.object({
  usedPercent: z.number(),
  windowDurationMins: z.number().nullish(),
  resetsAt: z.number().nullish(),
});

const limitsSchema = z.object({
  rateLimits: z.object({
    primary: windowSchema.nullish(),
    secondary: windowSchema.nullish(),
    credits: z.object({ hasCredits: z.boolean().nullish(), unlimited: z.boolean().nullish() }).nullish(),
  }),
});

const replySchema = z.object({ id: z.number(), method: z.string().optional(), result: z.unknown().optional() });

/** Asks `codex app-server`, which calls no model. Only a ChatGPT sign-in has windows. */
export async function readWindows(
  setup: AgentSetup,
  { env, spendsSubscription }: CodexConnection,
  flags: readonly string[],
): Promise<QuotaWindow[] | undefined> {
  if (!spendsSubscription) return undefined;
  // Not where the other queries run: each ends whatever it finds there, and they run beside this one.
  const cwd = makePrivateFolder(join(setup.workDirectory, 'quota'));
  const program = place(setup, { command: ['codex', 'app-server', ...flags], env, cwd });
  if (!program) return undefined;
  let result: unknown;
  const dialogue = async (channel: Channel): Promise<void> => {
    const clientInfo = { name: 'lapping', version: '0' };
    if ((await ask(channel, { id: INITIALIZE, method: 'initialize', params: { clientInfo } })) === undefined) return;
    channel.send(JSON.stringify({ method: 'initialized' }));
    result = await ask(channel, { id: READ_LIMITS, method: 'account/rateLimits/read' });
  };
  const logPrefix = join(cwd, randomUUID());
  await runProgram({ ...program, dialogue, timeoutSeconds: TIMEOUT_SECONDS, logPrefix, ownsFolder: true });
  const limits = limitsSchema.safeParse(result).data?.rateLimits;
  if (!limits) return undefined;
  return [limits.primary ?? [], limits.secondary ?? []].flat().map(({ usedPercent, windowDurationMins, resetsAt }) => ({
    name: nameWindow(windowDurationMins ?? undefined),
    usedPercent,
    resetsAt: fromUnixSeconds(resetsAt),
    minutes: windowDurationMins ?? undefined,
    canOverrun: Boolean(limits.credits?.hasCredits || limits.credits?.unlimited),
  }));
}

async function ask(channel: Channel, request: object): Promise<unknown> {
  channel.send(JSON.stringify(request));
  for (let line = await channel.next(); line !== undefined; line = await channel.next()) {
    const heard = parseJson(line, replySchema);
    // The server numbers its own requests too.
    if (heard && heard.method === undefined) return heard.result;
  }
  return undefined;
}

/** Codex words a limit's end in local time: "try again at 3:07 PM" today, "at Jan 2nd, 2027 3:07 PM" on another day. */
export function resetTimeIn(message: string, now = new Date()): number | undefined {
  const [, day, clock] = /try again at (\w{3} \d\d?\w\w, \d{4} )?(\d\d?:\d\d [AP]M)/i.exec(message) ?? [];
  const time = Date.parse(`${day?.replace(/(?<=\d)[a-z]{2},/, ',') ?? now.toDateString()} ${clock}`);
  // The seconds are cut off, so the limit has surely ended only a minute later.
  return Number.isNaN(time) ? undefined : time + 60_000;
}
