// Only the library and `lapping schema` load this. A run needs just the types, which `report.ts` takes from here.
import { z } from 'zod';
import { breachSchema } from './breach.ts';
import { buildAnswerSchema, buildQuestionSchema } from './build.ts';
import { buildReportSchema } from './build-report.ts';
import { helperSchema, roundSchema } from './call.ts';
import { modeSchema, skippedFileSchema } from './change.ts';
import { checkResultSchema } from './check.ts';
import { unreviewedSchema } from './commit.ts';
import { contractSchema, contractSourceSchema } from './contract.ts';
import {
  claimSchema,
  FIX_CHECKS,
  fixCheckSchema,
  lensSchema,
  OUTCOMES,
  recurrenceSchema,
  STRETCH_CHOICES,
  severitySchema,
} from './finding.ts';
import { haltSchema, problemSchema, verdictSchema } from './outcome.ts';
import { receiptsOutcomeSchema } from './receipt.ts';
import { sizeSchema } from './size.ts';
import { wideningSchema } from './widening.ts';

const text = z.string();
const texts = z.array(text);
const count = z.number();

const roundReportSchema = z.object({
  status: roundSchema.shape.status,
  cached: z.boolean(),
  model: text.optional(),
  reason: text.optional(),
  seconds: z.number().optional(),
  parts: count.optional().describe('How many parts the change was reviewed in, when it was too large for one.'),
});

const stageReportSchema = z.object({
  name: text,
  agent: text.optional().describe("For a panel's finder, which is named for its lens: the agent that served it."),
  model: text.nullable(),
  modelSource: text.nullable(),
  status: z.enum([...roundSchema.shape.status.options, 'skipped']),
  reason: text.describe('How the stage ended, in words.'),
  required: z.boolean(),
  rounds: z.array(roundReportSchema),
});

const findingReportSchema = claimSchema.extend({
  id: text,
  sources: texts,
  rule: text.optional(),
  outcome: z.enum(OUTCOMES),
  reason: text,
  reReviewed: z.boolean(),
  disputed: z.boolean().optional(),
  parkedPatch: text.optional().describe('The file that holds its fix, when the fix was held back.'),
  breaches: z.array(breachSchema).optional().describe("The gate's rules that its fix broke."),
  failedCheck: z
    .object({ run: text, output: text, isTimeOut: z.boolean().optional(), isWithheld: z.boolean().optional() })
    .optional()
    .describe('The check for which its fix was rolled back.'),
  settledIn: text.optional().describe('The earlier run that settled it.'),
  decidedBy: text.optional().describe("The calling agent that decided on it in the user's place."),
  fingerprint: text.describe("The same from run to run while the file, the line's text and the rule or category are."),
  lenses: z.array(lensSchema).optional().describe("The panel's finders that raised it."),
  uncertain: z.boolean().optional().describe('The verifier could neither confirm nor refute it.'),
  fixCheck: fixCheckSchema.omit({ fix: true }).optional().describe('When it is `refined`, `fix` is the refined one.'),
  recurring: recurrenceSchema.optional().describe('Earlier runs raised it too: how many, and the first of them.'),
  patch: text
    .optional()
    .describe('Under --suggest: a fix that passed the gate. Left out when it is long, is not UTF-8 or shows a secret.'),
  patchFile: text.optional(),
  patchAlsoFixes: texts.optional().describe('The other findings that the same patch fixes.'),
  noPatchReason: text
    .optional()
    .describe('Under --suggest: why it has no patch. `breaches` is set too when the gate held one back.'),
});

const panelReportSchema = z.object({
  lenses: z.array(lensSchema),
  found: count,
  rejected: count.describe('Refuted or not actionable.'),
  deferred: count,
  verified: count.describe('Still open after verifying, the uncertain ones included.'),
  uncertain: count,
  unverified: count.describe('Open for want of a verdict.'),
  merged: count.describe('Open once duplicates were merged.'),
  fixes: z
    .record(z.enum(FIX_CHECKS), count)
    .nullable()
    .describe('Null when no proposed fix was checked: there was none, or that step failed and a note says so.'),
});

const questionReportSchema = z.object({
  id: text,
  text,
  choices: texts,
  rules: z
    .array(z.enum([...breachSchema.shape.rule.options, 'verifier']))
    .describe('`verifier` when no fix has been tried, so that there is no patch either.'),
  patch: text.optional(),
  recommended: z.enum([...STRETCH_CHOICES, ...buildAnswerSchema.shape.choice.options]),
  why: text,
  kind: buildQuestionSchema.shape.kind
    .optional()
    .describe("A build's question is about no finding, and has this and `summary` instead of `rules`."),
  summary: texts.optional(),
});

const followUpSchema = claimSchema.pick({ file: true, line: true, severity: true, claim: true, fix: true }).extend({
  id: text,
  kind: z.enum(['deferred', 'held-back', 'stopgap']),
  reason: text,
  settledIn: text.optional(),
  patch: text.optional(),
});

const sizeReportSchema = z.object({
  before: sizeSchema.describe("The change without the run's fixes."),
  after: sizeSchema,
  heldBack: sizeSchema
    .extend({ ids: texts })
    .describe('The findings whose full fixes outgrew the contract and did not land, and the sum of their patches.'),
});

const checkReportSchema = checkResultSchema.extend({
  wasRedBefore: z.boolean().describe('It was red before any fix landed, too.'),
});

export const reportSchema = z.object({
  formatVersion: z.literal(1),
  run: text.nullable(),
  verdict: verdictSchema,
  failOn: severitySchema.optional().describe('Only a review has it.'),
  panel: panelReportSchema.optional().describe('How many findings a panel had after each of its steps.'),
  build: buildReportSchema.optional(),
  mode: modeSchema.nullable(),
  base: text.nullable(),
  coverage: text.optional(),
  contract: contractSchema.nullable(),
  contractSource: contractSourceSchema.optional(),
  widenings: z.array(wideningSchema).optional().describe('`decidedBy` names the calling agent, unless the user chose.'),
  stages: z.array(stageReportSchema),
  helpers: z.array(helperSchema),
  findings: z.array(findingReportSchema),
  summary: z.object({ filesReviewed: count, critical: count, major: count, minor: count, nit: count }),
  skippedFiles: z.array(skippedFileSchema),
  truncated: z.boolean(),
  checks: z.array(checkReportSchema),
  commits: texts,
  unreviewed: z.array(unreviewedSchema.extend({ commit: text })).describe('What hooks put into those commits.'),
  receipts: receiptsOutcomeSchema.optional().describe('Only where the run wrote receipts, or tried to.'),
  trailers: texts.describe('For fixes that are in the tree and in no commit.'),
  questions: z.array(questionReportSchema),
  followUps: z.array(followUpSchema),
  size: sizeReportSchema.nullable(),
  calls: count.describe('Those that were paid for.'),
  cachedAnswers: count,
  tokens: z
    .object({ input: count, cachedInput: count.nullable(), output: count, callsWithout: count })
    .nullable()
    .describe('The sum over the calls that reported any, and how many did not. Null when none did.'),
  notes: texts,
  obstacles: z.array(problemSchema).describe('What stands between this run and `pass`, each with its way on.'),
  stopped: haltSchema.optional(),
  workDirectory: text.optional(),
  error: problemSchema.optional(),
});
