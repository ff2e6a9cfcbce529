import { z } from 'zod';
import { parseJson } from '../model/json.ts';
import { fromUnixSeconds, nameWindow } from '../model/quota.ts';
import { lstatIfPresent, readTextIfPresent } from '../process/files.ts';
import type { Failure } from './agent.ts';

const MAX_BYTES = 64 * 1024;

const tokens = z.int().nonnegative();
const time = z
  .union([z.number(), z.iso.datetime({ offset: true }).transform((text) => Date.parse(text) / 1000)])
  .transform(fromUnixSeconds);

const windowSchema = z
  .object({ usedPercent: z.number().min(0), minutes: z.int().positive().optional(), resetsAt: time.optional() })
  .transform((window) => ({ ...window, name: nameWindow(window.minutes) }));

const spendingSchema = z.object({
  inputTokens: tokens.optional(),
  outputTokens: tokens.optional(),
  cachedInputTokens: tokens.optional(),
  windows: z.array(windowSchema).max(20).optional(),
  resetsAt: time.optional(),
});

/** What a command agent has written to `LAPPING_USAGE`. A file that cannot be read leaves it all unknown. */
export function readSpending(file: string): Pick<Failure, 'usage' | 'windows' | 'resetsAt'> {
  const stats = lstatIfPresent(file);
  const text = stats?.isFile() && stats.size <= MAX_BYTES ? readTextIfPresent(file) : undefined;
  const { inputTokens, outputTokens, cachedInputTokens, ...quota } = parseJson(text ?? '', spendingSchema) ?? {};
  const isCounted = inputTokens !== undefined && outputTokens !== undefined;
  return { ...quota, usage: isCounted ? { inputTokens, outputTokens, cachedInputTokens } : undefined };
}
