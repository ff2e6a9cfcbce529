import { z } from 'zod';
import type { Contract } from '../model/contract.ts';
import { type Claim, FIX_CHECKS, type FixCheck, type Judgement, SCOPES, TRUTHS } from '../model/finding.ts';
import {
  atMost,
  claimFields,
  declined,
  id,
  list,
  MAX_FINDINGS,
  MAX_LISTED,
  operations,
  optionalText,
  type Parsed,
  parse,
  path,
  severity,
  text,
  withDefaults,
  word,
} from './answer-fields.ts';

const CLEAN_SENTINEL = /^(```\w*\s*\n\s*)?NO ACTIONABLE FINDINGS(\s*\n\s*```)?$/;
const LONGEST_SENTINEL = 200;

const claimSchema = claimFields.transform((claim): Claim => withDefaults(claim));

const judgementSchema = z
  .object({
    id,
    verdict: word.pipe(z.enum(TRUTHS)),
    scope: word.pipe(z.enum(SCOPES)).nullish(),
    reason: optionalText,
    severity: severity.nullish(),
  })
  .refine(({ verdict, scope }) => verdict !== 'confirmed' || scope, 'a confirmed finding needs a scope')
  .transform(
    (judgement): Judgement => ({
      ...judgement,
      scope: judgement.scope ?? 'in-scope',
      reason: judgement.reason ?? 'the verifier gave no reason',
      severity: judgement.severity ?? undefined,
    }),
  );

const fixSchema = z.object({
  fixed: list(id),
  declined,
  edits: list(z.object({ id, files: z.array(path) })),
  operations,
});
export type FixAnswer = z.infer<typeof fixSchema>;

export interface MessageAnswer {
  subject: string;
  body?: string;
}

export function parseReview(answer: string): Parsed<Claim[]> {
  if (answer.trim().length <= LONGEST_SENTINEL && CLEAN_SENTINEL.test(answer.trim())) return { value: [] };
  const schema = z.object({ findings: atMost(MAX_FINDINGS, claimSchema) }).transform(({ findings }) => findings);
  const parsed = parse(answer, 'findings', schema);
  // Findings are worth having however they come. Clean has to be said outright, and nothing else with it.
  if ('malformed' in parsed || parsed.value.length > 0) return parsed;
  if (!parsed.standsAlone) return { malformed: 'an empty list of findings is only quoted inside other text' };
  return parsed.hasRival ? { malformed: 'an empty list of findings stands beside JSON that is damaged' } : parsed;
}

export function parseVerdicts(answer: string): Parsed<Judgement[]> {
  return parse(
    answer,
    'verdicts',
    z.object({ verdicts: atMost(MAX_LISTED, judgementSchema) }).transform(({ verdicts }) => verdicts),
  );
}

export function parseFixChecks(answer: string): Parsed<(FixCheck & { id: string })[]> {
  const check = z
    .object({ id, status: word.pipe(z.enum(FIX_CHECKS)), reason: optionalText, fix: optionalText })
    .refine(({ status, fix }) => status !== 'refined' || fix, 'a refined fix needs its text');
  return parse(
    answer,
    'fixes',
    z.object({ fixes: atMost(MAX_LISTED, check) }).transform(({ fixes }) => fixes),
  );
}

export function parseFix(answer: string): Parsed<FixAnswer> {
  return parse(answer, answer.includes('"fixed"') ? 'fixed' : 'declined', fixSchema);
}

/** The goal is empty when the model could not tell the purpose. */
export function parseContractDraft(answer: string): Parsed<Contract> {
  const goal = optionalText.transform((value) => value ?? '');
  return parse(answer, 'goal', z.object({ goal, inScope: list(text), nonGoals: list(text), doneWhen: list(text) }));
}

export function parseMessage(answer: string): Parsed<MessageAnswer> {
  return parse(answer, 'subject', z.object({ subject: text.pipe(z.string().min(1)), body: optionalText }));
}
