import { z } from 'zod';
import { severitySchema } from '../model/finding.ts';
import { nearestTo } from '../model/nearest.ts';
import { withForwardSlashes } from '../model/paths.ts';
import { BUILT_IN_RULES, compilePattern, RULE_ID } from '../model/rule.ts';
import { shorten } from '../model/text.ts';

const sentence = z.string().trim().min(1).max(1000);
const glob = z.string().min(1).max(1000).transform(withForwardSlashes);

function problemWith(pattern: string): string | undefined {
  if (pattern.includes('\b')) return 'in JSON "\\b" is a backspace, so write "\\\\b" for a word boundary';
  try {
    compilePattern(pattern);
    return undefined;
  } catch (error) {
    // The message repeats the pattern, and ends with the cause.
    return `expected a JavaScript regular expression (${String(error).split(': ').at(-1)?.toLowerCase()})`;
  }
}

export const addedRuleSchema = z.strictObject({
  id: z.string().regex(new RegExp(`^${RULE_ID}$`), 'expected an id of words and dashes, such as "no-debugger"'),
  pattern: z
    .string()
    .min(1)
    .max(2000)
    .superRefine((pattern, context) => {
      const message = problemWith(pattern);
      if (message) context.addIssue({ code: 'custom', message });
    }),
  files: z
    .preprocess(
      (value) => (typeof value === 'string' ? [value] : value),
      z
        .array(glob)
        .refine(
          (globs) => globs.some((each) => !each.startsWith('!')),
          'expected a glob that takes files in, such as "**"',
        ),
    )
    .optional(),
  severity: severitySchema.optional(),
  category: z.string().trim().min(1).max(40).optional(),
  message: sentence.optional(),
  suggestion: sentence.optional(),
});

export const ruleSettingsSchema = z
  .strictObject({
    off: z.array(z.string().max(200)).optional(),
    add: z.array(addedRuleSchema).max(200).optional(),
    maxFunctionLines: z.number().int().min(1).optional(),
  })
  .superRefine(({ off = [], add = [] }, context) => {
    const refuse = (path: (string | number)[], message: string): void =>
      context.addIssue({ code: 'custom', path, message });
    const known: string[] = [...BUILT_IN_RULES];
    add.forEach(({ id }, index) => {
      if (known.includes(id)) refuse(['add', index, 'id'], `there is already a rule "${id}", so choose another id`);
      known.push(id);
    });
    off.forEach((id, index) => {
      if (known.includes(id)) return;
      const meant = nearestTo(id, known, { isForced: true });
      refuse(['off', index], `there is no rule "${shorten(id, 80)}". Did you mean "${meant}"?`);
    });
  });
export type RuleSettings = z.infer<typeof ruleSettingsSchema>;
