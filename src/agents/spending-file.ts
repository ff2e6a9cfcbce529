import { z } from 'zod';
import type { Usage } from '../model/call.ts';
import { parseJson } from '../model/json.ts';
import { lstatIfPresent, readTextIfPresent } from '../process/files.ts';

const MAX_BYTES = 64 * 1024;

const tokens = z.int().nonnegative();

const spendingSchema = z.object({
  inputTokens: tokens.optional(),
  outputTokens: tokens.optional(),
  cachedInputTokens: tokens.optional(),
});

/** What a command agent has written to `LAPPING_USAGE`. A file that cannot be read leaves it all unknown. */
export function readSpending(file: string): { usage?: Usage } {
  const stats = lstatIfPresent(file);
  const text = stats?.isFile() && stats.size <= MAX_BYTES ? readTextIfPresent(file) : undefined;
  const { inputTokens, outputTokens, cachedInputTokens } = parseJson(text ?? '', spendingSchema) ?? {};
  const isCounted = inputTokens !== undefined && outputTokens !== undefined;
  return { usage: isCounted ? { inputTokens, outputTokens, cachedInputTokens } : undefined };
}
