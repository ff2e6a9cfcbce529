import { z } from 'zod';
import type { Check } from './plan.ts';

export const checkResultSchema = z.object({
  run: z.string(),
  cwd: z.string().optional(),
  isDoneWhen: z.boolean(),
  status: z.enum(['green', 'red', 'timed-out']),
  output: z.string(),
  /** It ran in a fresh checkout, not in the working tree. */
  isFresh: z.boolean().optional(),
  /** Its output names a file that no agent may see. */
  isWithheld: z.boolean().optional(),
});
export type CheckResult = z.infer<typeof checkResultSchema>;

/**
 * What a red result of a check means from now on. After `green` the latest fixes are suspected. `red-before` was
 * red without any fix, and is excused. `broken` is newly red, with no fix that can be rolled back for it.
 */
const checkStandingSchema = z.enum(['green', 'red-before', 'broken']);
export const checkStandingsSchema = z.record(z.string(), checkStandingSchema);
export type CheckStandings = z.infer<typeof checkStandingsSchema>;

export function outputForAgents({ output, isWithheld }: Pick<CheckResult, 'output' | 'isWithheld'>): string {
  return isWithheld
    ? "(Its output is withheld: it names a file that is private, or the owner's own uncommitted work.)"
    : output;
}

export type PlannedCheck = Check & { isDoneWhen: boolean };

/** Two checks are the same when they run one command in one folder. */
export function checkKey({ run, cwd = '.' }: Pick<Check, 'run' | 'cwd'>): string {
  return JSON.stringify([run, cwd]);
}

/** `isRegular`: the checks have been seen to write this file each time that they run. */
export const rewriteSchema = z.object({
  path: z.string(),
  id: z.string().nullable(),
  isRegular: z.boolean().optional(),
});
export type Rewrite = z.infer<typeof rewriteSchema>;
