import { z } from 'zod';
import {
  builderTurnSchema,
  objectionSchema,
  oldCodeTrialSchema,
  refusalSchema,
  rulingSchema,
  unitOutcomeSchema,
} from './build.ts';
import { contractSchema } from './contract.ts';

const text = z.string();

const seatReportSchema = z.object({ agent: text, model: text.nullable() });

const buildRoundReportSchema = z.object({
  number: z.number(),
  verdict: rulingSchema.shape.verdict.nullable().describe('Null until lapping has ruled on it.'),
  status: text.describe("The round's status line."),
  mean: z.number().nullable(),
  scores: z.record(text, z.number()).nullable(),
  blocking: z.array(text).describe('The ids of the findings that blocked it.'),
  objections: z.array(objectionSchema.pick({ kind: true, text: true })),
  stopReason: text.optional(),
  builder: seatReportSchema,
  reviewer: seatReportSchema.nullable(),
  refusals: z.array(refusalSchema),
  commit: text.optional().describe('In a plan, the commit that was reviewed.'),
  builderReport: text,
  answers: builderTurnSchema.shape.answers,
  oldCode: oldCodeTrialSchema.shape.outcome.optional().describe("What a bug fix's tests did on the old code."),
});
export type BuildRoundReport = z.infer<typeof buildRoundReportSchema>;

const buildStepReportSchema = z.object({
  number: z.number().nullable().describe('Null for a requirement.'),
  title: text,
  contract: contractSchema.nullable(),
  outcome: z.enum([...unitOutcomeSchema.options, 'unfinished']),
  acceptedBy: text.optional().describe('The calling agent that accepted it. Absent when the user did.'),
  rounds: z.array(buildRoundReportSchema),
  commits: z.array(text),
  review: text.optional().describe('The committed file with its review.'),
  parkedPatch: text.optional().describe('The file that holds its work, once that has been abandoned.'),
  branch: z
    .object({
      name: text,
      base: text,
      pullRequestFile: text.optional(),
      pushedTo: text.optional(),
      pullRequest: text.optional(),
      merged: z.boolean(),
    })
    .optional(),
});
export type BuildStepReport = z.infer<typeof buildStepReportSchema>;

export const buildReportSchema = z.object({
  builder: text,
  reviewer: text,
  rounds: z.number(),
  threshold: z.number(),
  axes: z.array(text),
  plan: text.nullable(),
  steps: z.array(buildStepReportSchema),
});
export type BuildReport = z.infer<typeof buildReportSchema>;
