import { z } from 'zod';
import { haltSchema } from './outcome.ts';

const BUILD_ROLES = ['plan', 'criteria', 'build', 'test', 'grade'] as const;
export type BuildRole = (typeof BUILD_ROLES)[number];

export const roleSchema = z.enum(['review', 'verify', 'refine', 'fix', 'contract', 'message', ...BUILD_ROLES]);
export type Role = z.infer<typeof roleSchema>;

export function isBuildRole(role: Role): role is BuildRole {
  return BUILD_ROLES.some((each) => each === role);
}

/** Every other role only reads. */
export function isEditingRole(role: Role): boolean {
  return role === 'fix' || role === 'build';
}

/** These get a vendor's top tier, as far as its quota allows. */
export function isJudgingRole(role: Role): boolean {
  return role === 'review' || role === 'grade';
}

/** Drafts take little thought. */
export function isDraftRole(role: Role): boolean {
  return role === 'contract' || role === 'message';
}

/** A run can go on without these, so a bad answer is not asked for again. */
export function isOptionalRole(role: Role): boolean {
  return isDraftRole(role) || role === 'refine' || role === 'criteria' || role === 'test';
}

const roundStatusSchema = z.enum(['clean', 'findings', 'blocked', 'failed', 'unavailable', 'mutated']);

export const roundSchema = z.object({
  number: z.number(),
  status: roundStatusSchema,
  /** The tree that was reviewed. */
  tree: z.string(),
  /** Who served a finder. */
  agent: z.string().optional(),
  /** Set when the change was too large for one call. */
  parts: z.number().optional(),
  /** What was asked for; later rounds ask for the same. */
  requestedModel: z.string().optional(),
  /** What answered, as far as the CLI shows it. */
  model: z.string().optional(),
  modelSource: z.string().optional(),
  /** A conversation can be resumed only from the work directory that it began in. */
  session: z.object({ id: z.string(), workDirectory: z.string() }).optional(),
  reason: z.string().optional(),
  suggestion: z.string().optional(),
  seconds: z.number(),
  /** The pause that its usage limit calls for, whether or not the run took it. */
  limit: haltSchema.optional(),
  /** No model was called for it. */
  isCached: z.boolean().optional(),
});
export type Round = z.infer<typeof roundSchema>;

export const usageSchema = z.object({
  inputTokens: z.number(),
  outputTokens: z.number(),
  /** The part of the input that the vendor's prompt cache served. */
  cachedInputTokens: z.number().optional(),
});
export type Usage = z.infer<typeof usageSchema>;

/** One question that a run put to a model, or answered from the cache. What was not recorded is undefined. */
export interface CallRecord {
  step: string;
  role: Role;
  agent: string;
  /** For a verifier or a fixer, the stage that raised the findings. For a panel's finder, its lens. */
  stage: string;
  round: number;
  /** The one that answered, else the one that was asked. */
  model?: string;
  /** `started`: it is going on, or the run was stopped during it. */
  outcome: 'started' | 'answered' | 'failed' | 'cached';
  /** The size of the diff that it was pointed at. */
  diffBytes?: number;
  usage?: Usage;
  seconds?: number;
}

export function isPaid({ outcome }: CallRecord): boolean {
  return outcome !== 'cached';
}

export function tokensOf({ usage }: Pick<CallRecord, 'usage'>): number | undefined {
  return usage && usage.inputTokens + usage.outputTokens;
}

/** A verifier or fixer that answered. */
export const helperSchema = z.object({
  role: z.enum(['verify', 'refine', 'fix']),
  agent: z.string(),
  model: z.string().optional(),
  sameVendor: z.boolean(),
});
export type Helper = z.infer<typeof helperSchema>;

/** A call that has ended, and whose step has not. A resumed run takes its reply in place of asking again. */
export const keptReplySchema = z.object({
  /** The hash of what was asked, and of whom. */
  question: z.string(),
  role: roleSchema,
  stage: z.string(),
  kind: z.enum(['answer', 'malformed', 'mutated']),
  /** The hash under which it is stored. */
  stored: z.string(),
});
export type KeptReply = z.infer<typeof keptReplySchema>;
