import { z } from 'zod';
import { unique } from './text.ts';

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

const MAX_NAMED_BREACHES = 6;
const PATH_RULES: readonly GateRule[] = ['non-goal', 'excluded', 'outside', 'companions', 'format'];

/** Letting its path into the contract mends it. */
export function isAboutPath({ rule }: Breach): boolean {
  return PATH_RULES.includes(rule);
}

/** "the fix adds dependency left-pad to package.json; touches …". Each rule is named before any is named twice. */
export function describeBreaches(breaches: readonly Breach[], subject = 'the fix'): string {
  const firsts = unique(breaches.map(({ rule }) => rule)).flatMap(
    (rule) => breaches.find((breach) => breach.rule === rule) ?? [],
  );
  const named = unique([...firsts, ...breaches]).slice(0, Math.max(firsts.length, MAX_NAMED_BREACHES));
  const rest = breaches.length - named.length;
  return `${subject} ${[...named.map(({ reason }) => reason), ...(rest > 0 ? [`and ${rest} more`] : [])].join('; ')}`;
}

/** Whether the user, by widening for `shown`, has allowed all of `found`. With nothing shown they allowed the whole fix. */
export function isAllowed(found: readonly Breach[], shown: readonly Breach[] | undefined): boolean {
  const reasons = new Set(shown?.map(({ reason }) => reason));
  return shown === undefined || found.every(({ reason }) => reasons.has(reason));
}
