import { z } from 'zod';
import { buildPlanSchema } from './build-plan.ts';
import { selectionSchema } from './change.ts';
import { contractSchema } from './contract.ts';
import { lensSchema, severitySchema } from './finding.ts';
import { ruleSetSchema } from './rule.ts';
import { unique } from './text.ts';
import { tierSchema } from './vendor.ts';

export const RULES_STAGE = 'rules';

/** The fixer that is no agent: the run pauses, and the user edits. */
export const BY_HAND = 'me';

/** Without `command`, it adjusts the vendor CLI of the same name. */
export const agentSettingsSchema = z
  .strictObject({
    command: z.array(z.string()).min(1).optional(),
    /** What `command` speaks. Without this it reads a prompt and prints an answer. */
    protocol: z.literal('acp').optional(),
    label: z.string().min(1).optional(),
    model: z.string().min(1).optional(),
    passEnv: z.array(z.string()).optional(),
  })
  .refine(({ protocol, command }) => !protocol || command, {
    path: ['protocol'],
    error: 'expected a "command" beside it',
  });
export type AgentSettings = z.infer<typeof agentSettingsSchema>;

// Timers overflow past 24 days; a day is far beyond any real call or check.
export const timeoutSchema = z.number().positive().max(86_400);

export const checkSchema = z.strictObject({
  run: z.string().min(1),
  paths: z.array(z.string().min(1)).optional(),
  cwd: z.string().optional(),
  when: z.enum(['each', 'final']).optional(),
  timeoutSeconds: timeoutSchema.optional(),
  passEnv: z.array(z.string()).optional(),
});
export type Check = z.infer<typeof checkSchema>;

const stagePlanSchema = z.object({
  /** Also the name of its agent, unless it is a finder. */
  name: z.string(),
  /** A seat on a panel. The first agent takes it, and the others stand in when that one is not there. */
  finder: z.object({ lens: lensSchema, agents: z.array(z.string()) }).optional(),
  cap: z.number(),
  required: z.boolean(),
  /** Why it will not run. */
  skipped: z.string().optional(),
  /** It is skipped only because a quick run has one reviewer, so its agent may still verify and fix. */
  isSpare: z.boolean().optional(),
});
export type StagePlan = z.infer<typeof stagePlanSchema>;

/** The agents that serve the stages which run, the cheapest first. */
export function reviewersOf(stages: readonly StagePlan[]): string[] {
  const running = stages.filter(({ skipped, isSpare }) => !skipped || isSpare);
  if (!running.some(({ finder }) => finder)) return running.map(({ name }) => name);
  return unique(stages.flatMap(({ finder }) => finder?.agents ?? [])).reverse();
}

/** What a run may spend. Each can be set again on `resume`. */
export const allowanceSchema = z.object({
  maxCalls: z.number().optional(),
  maxTokens: z.number().optional(),
  maxMinutes: z.number().optional(),
  /** The percentage of each usage window that is kept for the user's own work. */
  reserve: z.number().optional(),
});
export type Allowance = z.infer<typeof allowanceSchema>;

/** `given` wherever it says something, and `stored` for the rest. */
export function overAllowance(stored: Allowance, given: Allowance): Allowance {
  return {
    maxCalls: given.maxCalls ?? stored.maxCalls,
    maxTokens: given.maxTokens ?? stored.maxTokens,
    maxMinutes: given.maxMinutes ?? stored.maxMinutes,
    reserve: given.reserve ?? stored.reserve,
  };
}

/** Everything that flags and settings decide. It is stored, so `resume` reads no settings again. */
export const planSchema = z.object({
  /** `review` stops short of fixing, and writes nothing. `contract` stops once the contract is settled. */
  preset: z.enum(['finish', 'review', 'contract', 'build']),
  build: buildPlanSchema.optional(),
  /** For a review: the lowest severity at which an open finding stands in the way of `pass`. */
  failOn: severitySchema.optional(),
  /** For a review: more open findings than this stand in the way too, however slight. */
  maxFindings: z.number().optional(),
  /** For a review: have patches made, and land none. */
  suggest: z.boolean().optional(),
  selection: selectionSchema,
  given: z
    .object({
      contract: contractSchema,
      source: z.enum(['file', 'goal', 'pull-request']),
      /** The file was private or ignored where it lay. */
      isHidden: z.boolean().optional(),
    })
    .optional(),
  hasRulesStage: z.boolean(),
  /** Without them only the secret scan runs. */
  rules: ruleSetSchema.optional(),
  /** The most diff that a reviewer is asked to read in one call. */
  maxReviewBytes: z.number().optional(),
  stages: z.array(stagePlanSchema),
  agents: z.record(z.string(), agentSettingsSchema),
  /** What each vendor costs. A plan that was stored without them knew these three. */
  tiers: z.record(z.string(), tierSchema).default({ opencode: 'cheap', codex: 'frontier', claude: 'frontier' }),
  verifier: z.string().optional(),
  fixer: z.string().optional(),
  checks: z.array(checkSchema),
  /** The settings name no checks at all, so the project's test command may be offered. */
  mayOfferCheck: z.boolean().default(false),
  guarded: z.array(z.string()).default([]),
  private: z.array(z.string()),
  allowSecretsIn: z.array(z.string()),
  /** Files in the repository that steer the run, which no fix may touch. */
  steeringFiles: z.array(z.string()),
  /** Files named on the command line, which are no part of the change while they are untracked. */
  argumentFiles: z.array(z.string()),
  /** From `--config`. */
  configFile: z.string().optional(),
  /** The repository's files that its agents name, hashed as they were when trusted. */
  trustedScripts: z.record(z.string(), z.string()).optional(),
  /** The `private` globs of the reviewed commits' own settings, which do not apply. */
  authorsPrivate: z.array(z.string()).optional(),
  /** What the report should say of how the plan came about. */
  notes: z.array(z.string()).optional(),
  promptOverrides: z.string().optional(),
  trailer: z.string().optional(),
  timeoutSeconds: z.number(),
  onStretch: z.enum(['ask', 'defer', 'widen']),
  neverPrompt: z.boolean(),
  commit: z.boolean(),
  /** A pass is written down in git notes. */
  receipts: z.boolean().optional(),
  message: z.string().optional(),
  ...allowanceSchema.shape,
  /** One of the stages reviews. The run chooses which. */
  quick: z.boolean().optional(),
  /** Without a `directory` it lies in the repository's git directory. */
  cache: z.object({ directory: z.string().optional(), reads: z.boolean(), writes: z.boolean() }).optional(),
  keepWork: z.boolean(),
});
export type Plan = z.infer<typeof planSchema>;

/** Every agent that the run may call. */
export function agentsOf({ stages, verifier, fixer, build }: Plan): string[] {
  const named = [verifier, fixer, build?.builder, build?.tester, ...(build?.standIns ?? [])];
  return unique([...reviewersOf(stages), ...named.flatMap((name) => name || [])]);
}

export function isCheap({ tiers }: Plan, agent: string): boolean {
  return tiers[agent] === 'cheap';
}

/** It changes the repository, so it takes the lock and can be undone. */
export function isWritingPlan({ preset }: Plan): boolean {
  return preset === 'finish' || preset === 'build';
}
