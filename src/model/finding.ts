import { z } from 'zod';
import { breachSchema } from './breach.ts';
import { SEVERITIES } from './severities.ts';
import { sizeSchema } from './size.ts';
import { decidedBySchema } from './widening.ts';

export const severitySchema = z.enum(SEVERITIES);
export type Severity = z.infer<typeof severitySchema>;

export function isSerious(severity: Severity): boolean {
  return severity === 'critical' || severity === 'major';
}

export function isAtLeast(severity: Severity, bar: Severity): boolean {
  return SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(bar);
}

/** What a reviewer said, before it has an id or a verdict. */
export const claimSchema = z.object({
  file: z.string(),
  line: z.number(),
  endLine: z.number().optional(),
  severity: severitySchema,
  category: z.string(),
  claim: z.string(),
  evidence: z.string().optional(),
  fix: z.string().optional(),
});
export type Claim = z.infer<typeof claimSchema>;

export const LENSES = ['bug', 'security', 'performance', 'quality'] as const;
export const lensSchema = z.enum(LENSES);
export type Lens = z.infer<typeof lensSchema>;

/** Who raised a finding. `model` is the one that served that round. On a panel, `stage` is the finder's agent. */
export const creditSchema = z.object({
  stage: z.string(),
  label: z.string(),
  model: z.string().optional(),
  lens: lensSchema.optional(),
});
export type Credit = z.infer<typeof creditSchema>;

/** The finding `id` stands for those in `absorbed` from now on. */
export const mergeSchema = z.object({
  id: z.string(),
  absorbed: z.array(z.string()),
  credits: z.array(creditSchema),
  fix: z.string().optional(),
});
export type Merge = z.infer<typeof mergeSchema>;

/** How many earlier runs raised a finding, and the first of them. */
export const recurrenceSchema = z.object({ runs: z.number(), since: z.string() });
export type Recurrence = z.infer<typeof recurrenceSchema>;

/** A fix that was held back. */
export const parkedFixSchema = z.object({
  /** The trees before and after it. Only the run that made it has them. */
  from: z.string().optional(),
  to: z.string().optional(),
  /** Absent once the run that kept it has been pruned. */
  patchFile: z.string().optional(),
  /** The start of the patch, for a person to read. */
  preview: z.string().optional(),
  size: sizeSchema.optional(),
});
export type ParkedFix = z.infer<typeof parkedFixSchema>;

export const FIX_CHECKS = ['unchanged', 'refined', 'unverifiable'] as const;

/** What came of holding a finding's proposed fix against the source. `fix` is the refined one. */
export const fixCheckSchema = z.object({
  status: z.enum(FIX_CHECKS),
  reason: z.string().optional(),
  fix: z.string().optional(),
});
export type FixCheck = z.infer<typeof fixCheckSchema>;

/** What came of asking for a patch that is not to land. With `alone` it is asked for again, by itself. */
const suggestionSchema = z.object({
  status: z.enum(['attached', 'alone', 'none', 'failed']),
  /** The tree that it is for. */
  tree: z.string(),
  reason: z.string().optional(),
  breaches: z.array(breachSchema).optional(),
  patch: z.string().optional(),
  patchFile: z.string().optional(),
  alsoFixes: z.array(z.string()).optional(),
});
export type Suggestion = z.infer<typeof suggestionSchema>;

export const standingSchema = z.object({
  /** The first three wait for a step (verify, fix, decide); the rest are outcomes. */
  status: z.enum(['new', 'confirmed', 'stretching', 'fixed', 'open', 'rejected', 'deferred']),
  reason: z.string(),
  /** Its batch was refused, so it gets a fix call of its own. */
  alone: z.boolean().optional(),
  /** What its part of that batch came to. The smallest fixes get the size budget first. */
  linesInBatch: z.number().optional(),
  approach: z.enum(['widen', 'stopgap']).optional(),
  parked: parkedFixSchema.optional(),
  /** The gate's rules that its fix breaks. Absent when it is the verifier that called it stretching. */
  breaches: z.array(breachSchema).optional(),
  /** What stretches is the user's own edit, which stays in the tree whatever they answer. */
  isByHand: z.boolean().optional(),
  /** The user edited the code for it, so if it no longer holds it has been fixed. */
  isEditedFor: z.boolean().optional(),
  /** The check that its last fix turned red, or hung. The next try is its last. */
  failedCheck: z
    .object({
      run: z.string(),
      output: z.string(),
      isTimeOut: z.boolean().optional(),
      isWithheld: z.boolean().optional(),
    })
    .optional(),
  /** The earlier run in which it was settled. */
  settledIn: z.string().optional(),
  /** Its fix outgrew the contract and was put off; the user can still widen. */
  heldBack: z.boolean().optional(),
  /** The status that `resume` puts it back to, for another try. */
  retryAs: z.enum(['new', 'confirmed']).optional(),
  /** The verifier or the fixer failed, which makes the run incomplete. */
  helperFailed: z.boolean().optional(),
  disputed: z.boolean().optional(),
  /** Deferred only because it is both uncertain and slight. */
  isDoubtful: z.boolean().optional(),
  isUncertain: z.boolean().optional(),
  /** Open in a review, where `finish` would have it fixed. */
  isFixable: z.boolean().optional(),
  fixCheck: fixCheckSchema.optional(),
  suggestion: suggestionSchema.optional(),
  /** The user settled it, so no reviewer can bring it back. */
  isUsersChoice: z.boolean().optional(),
  decidedBy: decidedBySchema,
});
export type Standing = z.infer<typeof standingSchema>;

/** The lines that a finding is about, as hashes, by which they are found again after they have moved. */
const codeSchema = z.object({
  /** Where they start, counted from the finding's line. */
  offset: z.number(),
  length: z.number(),
  hash: z.string(),
  /** The lines around them, which tell copies of the same code apart. */
  neighbours: z.array(z.string()),
  /** The function that they are in, and its tests above them that mention the same names. */
  owner: z.string(),
  guards: z.array(z.string()),
});

export const findingSchema = claimSchema.extend({
  id: z.string(),
  credits: z.array(creditSchema),
  rule: z.string().optional(),
  /** From a minor or nit rule: it is reported, and never put to a model. */
  isAdvice: z.boolean().optional(),
  /** Its rule no longer matches there. */
  isGone: z.boolean().optional(),
  /** A hash of the line that it points at, which follows the line when it moves. Empty when there is no such line. */
  anchor: z.string(),
  code: codeSchema.optional(),
  /** For one that an earlier run settled: that run and its id there. */
  origin: z.string().optional(),
  /** A hash of the purpose by which that run judged its scope. */
  purpose: z.string().optional(),
  /** It was disputed and has had its second verification. */
  verifiedTwice: z.boolean().optional(),
  standing: standingSchema,
});
export type Finding = z.infer<typeof findingSchema>;

/** A recorded decision about one finding. */
export const moveSchema = z.object({
  id: z.string(),
  standing: standingSchema,
  severity: severitySchema.optional(),
  /** Its fix has left the tree. */
  isTakenBack: z.boolean().optional(),
  verifiedTwice: z.boolean().optional(),
});
export type Move = z.infer<typeof moveSchema>;

export const SCOPES = ['in-scope', 'stretching', 'out-of-scope', 'not-actionable'] as const;
export const TRUTHS = ['confirmed', 'refuted', 'uncertain'] as const;

/** The verifier's answer about one finding. */
export interface Judgement {
  id: string;
  verdict: (typeof TRUTHS)[number];
  scope: (typeof SCOPES)[number];
  reason: string;
  severity?: Severity;
}

export const OUTCOMES = ['fixed', 'open', 'rejected', 'deferred'] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** A finding that still waits for a step counts as open. */
export function outcomeOf({ standing: { status } }: Finding): Outcome {
  return status === 'new' || status === 'confirmed' || status === 'stretching' ? 'open' : status;
}

/** Rejected or deferred, and so not to be verified or asked about again. */
export function isSettled({ standing: { status } }: Finding): boolean {
  return status === 'rejected' || status === 'deferred';
}

export const STRETCH_CHOICES = ['widen', 'stopgap', 'defer'] as const;
export type StretchChoice = (typeof STRETCH_CHOICES)[number];

export function proposedFix({ fix, standing }: Finding): string | undefined {
  return standing.fixCheck?.fix ?? fix;
}

/** What was said and where, as agents and reports show it. */
export function claimOf(finding: Finding): Claim & { id: string } {
  const { id, file, line, endLine, severity, category, claim, evidence } = finding;
  return { id, file, line, endLine, severity, category, claim, evidence, fix: proposedFix(finding) };
}

export function isSameRaiser(first: Credit, second: Credit): boolean {
  return first.stage === second.stage && first.lens === second.lens;
}

/** The stage that raised it last. */
export function raiserOf(finding: Finding | undefined): string {
  return finding?.credits.at(-1)?.stage ?? '';
}
