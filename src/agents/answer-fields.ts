import { z } from 'zod';
import type { Claim, Severity } from '../model/finding.ts';
import { shorten } from '../model/text.ts';
import { FILE_ACTIONS } from './answer-schemas.ts';
import { type FoundJson, findJson } from './find-json.ts';

// The parts that answers are read with, as leniently as is safe.

export const MAX_FINDINGS = 2000;
export const MAX_LISTED = 10_000;
const MAX_TEXT = 4000;

/** The answer, or why the text is not one. */
export type Parsed<Value> = { value: Value } | { malformed: string };

const SEVERITY_WORDS: [Severity, RegExp][] = [
  ['critical', /^(critical|blocker|blocking|fatal|p0)$/],
  ['minor', /^(minor|medium|moderate|low|warning|p2|p3)$/],
  ['nit', /^(nit|nitpick|trivial|style|info|note|suggestion|p4)$/],
];

export const word = z.string().transform((text) =>
  text
    .slice(0, MAX_TEXT)
    .trim()
    .toLowerCase()
    .replace(/[\s_]+/g, '-'),
);
// Any other word, `high` and `P1` among them, is major: a finding must not vanish over its label.
export const severity = word.transform((text) => SEVERITY_WORDS.find(([, words]) => words.test(text))?.[0] ?? 'major');
export const text = z.string().transform((value) => shorten(value.trim(), MAX_TEXT));
export const optionalText = text.nullish().transform((value) => value || undefined);
export const id = z.coerce.string().max(MAX_TEXT);
export const path = z.string().max(MAX_TEXT);
const lineNumber = z
  .union([z.number(), z.string()])
  .nullish()
  .transform((value) => Number(/\d{1,9}/.exec(String(value))?.[0]) || undefined);

export const claimFields = z.object({
  file: text.pipe(z.string().min(1)),
  line: lineNumber,
  endLine: lineNumber,
  severity: severity.nullish(),
  category: optionalText,
  claim: text.pipe(z.string().min(1)),
  evidence: optionalText,
  fix: optionalText,
});

export function withDefaults<Fields extends z.output<typeof claimFields>>(claim: Fields): Fields & Claim {
  return { ...claim, line: claim.line ?? 1, severity: claim.severity ?? 'major', category: claim.category ?? 'bug' };
}

/** Counted first, so that the items of a flood are never looked at. */
export function atMost<Item extends z.ZodType>(limit: number, item: Item): z.ZodType<z.output<Item>[]> {
  return z
    .array(z.unknown())
    .max(limit, `it lists more than the limit of ${limit}; give the ${limit} that matter most`)
    .pipe(z.array(item) as z.ZodType<z.output<Item>[], unknown[]>);
}

export function list<Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> {
  return atMost(MAX_LISTED, item)
    .nullish()
    .transform((items) => items ?? []);
}

export const declined = list(z.object({ id, reason: optionalText }));
export const operations = list(z.object({ action: z.enum(FILE_ACTIONS), path, to: optionalText }));

export function parse<Value>(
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
