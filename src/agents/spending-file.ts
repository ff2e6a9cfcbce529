import { z } from 'zod';
import { parseJson } from '../model/json.ts';
import { fromUnixSeconds, nameWindow } from '../model/quota.ts';
import { lstatIfPresent, readTextIfPresent } from '../process/files.ts';
import type { Failure } from './agent.ts';

const MAX_BYTES = 64 * 1024;

/** One figure that makes no sense must not take the others with it. */
function lenient<Value>(schema: z.ZodType<Value>): z.ZodType<Value | undefined> {
  return schema.optional().catch(undefined);
}

const tokens = z.int().nonnegative();
const time = z
  .union([z.number(), z.iso.datetime({ offset: true }).transform((text) => Date.parse(text) / 1000)])
  .transform(fromUnixSeconds);

const windowSchema = z
  .object({ usedPercent: z.number().min(0), minutes: lenient(z.int().positive()), resetsAt: lenient(time) })
  .transform((window) => ({ ...window, name: nameWindow(window.minutes) }));

const spendingSchema = z.object({
  inputTokens: lenient(tokens),
  outputTokens: lenient(tokens),
  cachedInputTokens: lenient(tokens),
  windows: lenient(z.array(windowSchema).max(20)),
  resetsAt: lenient(time),
});

/** What a command agent has written to `LAPPING_USAGE`. What cannot be read is unknown. */
export function readSpending(file: string): Pick<Failure, 'usage' | 'windows' | 'resetsAt'> {
  const stats = lstatIfPresent(file);
  const text = stats?.isFile() && stats.size <= MAX_BYTES ? readTextIfPresent(file) : undefined;
  const { inputTokens, outputTokens, cachedInputTokens, ...quota } = parseJson(text ?? '', spendingSchema) ?? {};
  const isCounted = inputTokens !== undefined && outputTokens !== undefined;
  return { ...quota, usage: isCounted ? { inputTokens, outputTokens, cachedInputTokens } : undefined };
}
