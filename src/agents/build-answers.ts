import { z } from 'zod';
import { TOP_SCORE } from '../model/build-limits.ts';
import type { Claim } from '../model/finding.ts';
import { plainLine, shorten, thousands } from '../model/text.ts';
import {
  atMost,
  claimFields,
  declined,
  id,
  list,
  MAX_FINDINGS,
  operations,
  optionalText,
  type Parsed,
  parse,
  text,
  withDefaults,
  word,
} from './answer-fields.ts';

const [FEWEST_CRITERIA, MOST_CRITERIA] = [2, 5];
const MOST_DRAFTED_STEPS = 50;
const LONGEST_REPORT = 20_000;
/** A review goes into the builder's prompt whole. */
const LONGEST_REVIEW = 200_000;
const PLAIN_REFUSAL =
  /^(REFUSED\b|(I['’]m sorry,? (but )?|Sorry,? (but )?)?I (can['’]?t|cannot|won['’]t|must decline to) (help|assist|review)\b)/i;

const filled = text.pipe(z.string().min(1));

const criteriaSchema = z.object({
  restatement: optionalText,
  criteria: list(filled)
    .refine(({ length }) => length >= FEWEST_CRITERIA, `give ${FEWEST_CRITERIA} to ${MOST_CRITERIA}`)
    .transform((criteria) => criteria.slice(0, MOST_CRITERIA)),
  nonGoals: list(text),
  fixesBug: z
    .boolean()
    .nullish()
    .transform((value) => value ?? undefined),
  topics: list(text),
  question: optionalText,
  assumption: optionalText,
});
export type CriteriaAnswer = z.infer<typeof criteriaSchema>;

export function parseCriteria(answer: string): Parsed<CriteriaAnswer> {
  return parse(answer, 'criteria', criteriaSchema);
}

export function parsePlanDraft(answer: string): Parsed<{ title: string; details: string }[]> {
  const step = z.object({ title: filled, details: optionalText.transform((details) => details ?? '') });
  const steps = atMost(MOST_DRAFTED_STEPS, step);
  return parse(
    answer,
    'steps',
    z.object({ steps }).transform((draft) => draft.steps),
  );
}

const builderSchema = z.object({
  summary: z.string().transform((summary) => shorten(summary.trim(), LONGEST_REPORT)),
  fixed: list(id),
  declined,
  operations,
});
export type BuilderAnswer = z.infer<typeof builderSchema>;

/** Only the object is kept. Whatever a builder says around it is its reasoning. */
export function parseBuild(answer: string): Parsed<BuilderAnswer> {
  return parse(answer, 'summary', builderSchema);
}

/** `repeats` is the id of an earlier finding that the reviewer says is still there. */
export type GradedClaim = Claim & { repeats?: string };

export interface GradeAnswer {
  /** Every axis, unless the reviewer stops or refuses. */
  scores: Record<string, number>;
  findings: GradedClaim[];
  stop?: string;
  refused?: string;
  text: string;
}

const reason = z.preprocess((value) => (value === true ? 'it gave no reason' : value || undefined), optionalText);
const score = z
  .union([
    z.number(),
    z
      .string()
      .regex(/^\d+(\.\d+)?$/)
      .transform(Number),
  ])
  .pipe(z.number().min(1).max(TOP_SCORE));
const gradeSchema = z.object({
  scores: z.record(z.string(), z.unknown()).nullish(),
  findings: atMost(
    MAX_FINDINGS,
    claimFields
      .extend({ file: optionalText.transform((file) => file ?? ''), repeats: optionalText })
      .transform(withDefaults),
  ).nullish(),
  stop: reason,
  refused: reason,
});

/** Scores and findings are all that count. Nothing reads a verdict that the reviewer puts beside them. */
export function parseGrade(answer: string, axes: readonly string[]): Parsed<GradeAnswer> {
  const text = answer.trim();
  if (text.length > LONGEST_REVIEW) return { malformed: `it is longer than ${thousands(LONGEST_REVIEW)} characters` };
  const key = ['scores', 'refused', 'stop'].find((each) => text.includes(`"${each}"`));
  if (!key && PLAIN_REFUSAL.test(text))
    return { value: { scores: {}, findings: [], refused: shorten(plainLine(text), 200), text } };
  const parsed = parse(text, key ?? 'scores', gradeSchema);
  if ('malformed' in parsed) return parsed;
  const { findings, stop, refused } = parsed.value;
  const scores = readScores(parsed.value.scores ?? {}, axes);
  const isScored = typeof scores !== 'string';
  const value = { scores: isScored ? scores : {}, findings: findings ?? [], stop, refused, text };
  if (stop || refused) return { value };
  if (!isScored) return { malformed: scores };
  if (!findings) return { malformed: 'it has no list of findings' };
  // What stands outside the object may be the findings that it lacks.
  const hasStrayFindings = text.split(/"findings"\s*:/).length > text.split(/"scores"\s*:/).length;
  return parsed.hasRival || hasStrayFindings ? { malformed: 'other JSON stands beside its scores' } : { value };
}

/** A missing score is never made up for by the others. Scores that were not asked for are dropped. */
function readScores(given: Record<string, unknown>, axes: readonly string[]): Record<string, number> | string {
  const byAxis = new Map(Object.entries(given).map(([axis, value]) => [word.parse(axis), value]));
  const scores: Record<string, number> = {};
  for (const axis of axes) {
    const { data } = score.safeParse(Object.hasOwn(given, axis) ? given[axis] : byAxis.get(word.parse(axis)));
    if (data === undefined) return `scores.${axis} must be a number from 1 to ${TOP_SCORE}`;
    scores[axis] = data;
  }
  return scores;
}
