import { z } from 'zod';

const gateRuleSchema = z.enum([
  'non-goal',
  'excluded',
  'outside',
  'companions',
  'signature',
  'format',
  'dependency',
  'size',
  'test',
  'rework',
  'undo',
]);
export type GateRule = z.infer<typeof gateRuleSchema>;

/** One way in which a fix outgrows the contract. */
export const breachSchema = z.object({
  rule: gateRuleSchema,
  /** Empty for the size budget, which no one file breaks. */
  path: z.string(),
  /** Completes "the fix …", as in "adds dependency left-pad to package.json". */
  reason: z.string(),
});
export type Breach = z.infer<typeof breachSchema>;
