import { z } from 'zod';
import type { Contract } from '../model/contract.ts';
import {
  type Claim,
  FIX_CHECKS,
  type FixCheck,
  type Judgement,
  SCOPES,
  type Severity,
  TRUTHS,
} from '../model/finding.ts';
import { shorten } from '../model/text.ts';
import { FILE_ACTIONS } from './answer-schemas.ts';
import { type FoundJson, findJson } from './find-json.ts';

const CLEAN_SENTINEL = /^(```\w*\s*\n\s*)?NO ACTIONABLE FINDINGS(\s*\n\s*```)?$/;
const LONGEST_SENTINEL = 200;
const MAX_FINDINGS = 2000;
const MAX_LISTED = 10_000;
const MAX_TEXT = 4000;

/** The answer, or why the text is not one. */
export type Parsed<Value> = { value: Value } | { malformed: string };

const SEVERITY_WORDS: [Severity, RegExp][] = [
  ['critical', /^(critical|blocker|blocking|fatal|p0)$/],
  ['minor', /^(minor|medium|moderate|low|warning|p2|p3)$/],
  ['nit', /^(nit|nitpick|trivial|style|info|note|suggestion|p4)$/],
];

const word = z.string().transform((text) =>
  text
    .slice(0, MAX_TEXT)
    .trim()
    .toLowerCase()
    .replace(/[\s_]+/g, '-'),
);
// Any other word, `high` and `P1` among them, is major: a finding must not vanish over its label.
const severity = word.transform((text) => SEVERITY_WORDS.find(([, words]) => words.test(text))?.[0] ?? 'major');
const text = z.string().transform((value) => shorten(value.trim(), MAX_TEXT));
const optionalText = text.nullish().transform((value) => value || undefined);
const id = z.coerce.string().max(MAX_TEXT);
const path = z.string().max(MAX_TEXT);
const lineNumber = z
  .union([z.number(), z.string()])
  .nullish()
  .transform((value) => Number(/\d{1,9}/.exec(String(value))?.[0]) || undefined);

const claimSchema = z
  .object({
    file: text.pipe(z.string().min(1)),
    line: lineNumber,
    endLine: lineNumber,
    severity: severity.nullish(),
    category: optionalText,
    claim: text.pipe(z.string().min(1)),
    evidence: optionalText,
    fix: optionalText,
  })
  .transform(
    (claim): Claim => ({
      ...claim,
      line: claim.line ?? 1,
      severity: claim.severity ?? 'major',
      category: claim.category ?? 'bug',
    }),
  );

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

/** Counted first, so that the items of a flood are never looked at. */
function atMost<Item extends z.ZodType>(limit: number, item: Item): z.ZodType<z.output<Item>[]> {
  return z
    .array(z.unknown())
    .max(limit, `it lists more than the limit of ${limit}; give the ${limit} that matter most`)
    .pipe(z.array(item) as z.ZodType<z.output<Item>[], unknown[]>);
}

function list<Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> {
  return atMost(MAX_LISTED, item)
    .nullish()
    .transform((items) => items ?? []);
}

const fixSchema = z.object({
  fixed: list(id),
  declined: list(z.object({ id, reason: optionalText })),
  edits: list(z.object({ id, files: z.array(path) })),
  operations: list(z.object({ action: z.enum(FILE_ACTIONS), path, to: optionalText })),
});
export type FixAnswer = z.infer<typeof fixSchema>;

export interface MessageAnswer {
  subject: string;
  body?: string;
}

function parse<Value>(
  answer: string,
  key: string,
  schema: z.ZodType<Value>,
): Parsed<Value> & Partial<Omit<FoundJson, 'value'>> {
  const found = findJson(answer, key);
  if (typeof found === 'string') return { malformed: found };
  // A wrapper that fails may still print its empty default, and exit 0.
  if ((found.value as { error?: unknown }).error) return { malformed: 'it reports an error' };
  const parsed = schema.safeParse(found.value);
  if (parsed.success) return { ...found, value: parsed.data };
  const [issue] = parsed.error.issues;
  return { malformed: `${issue?.path.join('.')} is wrong: ${issue?.message}` };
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
