import { z } from 'zod';
import type { GradeAnswer } from '../../agents/build-answers.ts';
import type { Role } from '../../model/call.ts';
import { treeEntrySchema } from '../../model/change.ts';
import type { Question } from '../calls/question.ts';
import type { Run } from '../run.ts';

// The form in which the journal and the cache hold an answer.

const LIST_KEYS: Partial<Record<Role, string>> = {
  review: 'findings',
  verify: 'verdicts',
  refine: 'fixes',
  test: 'findings',
  plan: 'steps',
};

// Stands in paths into the copy, since the work directory has another name in the next run, or after a wipe.
const WORK_DIRECTORY = '<lapping work directory>';

const sideSchema = treeEntrySchema.nullable();

export const editsSchema = z.object({
  changes: z.array(z.object({ path: z.string(), before: sideSchema, after: sideSchema })),
  oddities: z.array(z.string()),
  isMeasured: z.boolean(),
  tree: z.string(),
});

function inJson(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

/** Masked, and in the form that agents answer in, which later versions read too. */
export function toStoredText(run: Run, role: Role, value: unknown): string {
  const listKey = LIST_KEYS[role];
  // A grade goes to the builder word for word.
  const text = role === 'grade' ? (value as GradeAnswer).text : JSON.stringify(listKey ? { [listKey]: value } : value);
  return text.replaceAll(inJson(run.workDirectory), WORK_DIRECTORY);
}

export function fromStoredText<Value>(
  run: Run,
  { parse }: Pick<Question<Value>, 'parse'>,
  text: string,
): Value | undefined {
  const parsed = parse(text.replaceAll(WORK_DIRECTORY, () => inJson(run.workDirectory)));
  return 'malformed' in parsed ? undefined : parsed.value;
}
