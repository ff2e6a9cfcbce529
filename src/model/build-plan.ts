import { z } from 'zod';

export const DEFAULT_AXES = ['requirement-fit', 'test-completeness', 'code-quality', 'perf-security'];
export const DEFAULT_REVIEWS_FOLDER = 'docs/reviews';

/** The topics that lapping can recognise by itself. They are also the default policy for branches. */
export const RISKY_TOPICS = ['stored-data', 'security', 'money'];

/** One step of a plan file. */
export const planStepSchema = z.object({
  /** Its place among the plan's steps, from 1. */
  number: z.number(),
  title: z.string(),
  /** All that the plan says under it. */
  details: z.string(),
  /** How many earlier steps have the same title. With the title, this finds it again after the plan was edited. */
  twins: z.number(),
});
export type PlanStep = z.infer<typeof planStepSchema>;

/** What a file in `.claude/agents` tells a builder or a reviewer. */
const roleTextSchema = z.object({ source: z.string(), text: z.string() });
export type RoleText = z.infer<typeof roleTextSchema>;

/** What flags and settings decide about a build. The plan's only stage is its reviewer. */
export const buildPlanSchema = z.object({
  /** With a plan file, the goal from which that is to be drafted. */
  requirement: z.string().optional(),
  /** Relative to the root. */
  planFile: z.string().optional(),
  /** The plan file is not there yet. */
  draftsPlan: z.boolean(),
  builder: z.string(),
  reviewer: z.string(),
  /** The agents that may review when the reviewer refuses, best first. */
  standIns: z.array(z.string()),
  tester: z.string().optional(),
  rounds: z.number(),
  threshold: z.number(),
  axes: z.array(z.string()),
  builderRole: roleTextSchema.optional(),
  reviewerRole: roleTextSchema.optional(),
  setup: z.string().optional(),
  /** What blocks a step, besides the usual. */
  blockers: z.array(z.string()),
  reviewsFolder: z.string(),
  /** Topics, words and globs. */
  branchFor: z.union([z.enum(['always', 'never']), z.array(z.string())]),
  push: z.boolean(),
  openPullRequest: z.boolean(),
  merge: z.boolean(),
});
export type BuildPlan = z.infer<typeof buildPlanSchema>;
