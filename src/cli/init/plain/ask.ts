import { log, multiselect } from '@clack/prompts';
import type { HookName } from '../../../model/hooks.ts';
import { plainLine } from '../../../model/text.ts';
import { awaitAnswer } from '../../await-answer.ts';

export type Extra = 'skill' | HookName;

export interface Choices {
  checks: string[];
  extras: Extra[];
}

const EXTRA_LABELS: Record<Extra, string> = {
  skill: 'a skill for coding agents',
  'pre-commit': 'a pre-commit hook (the rules, no model)',
  'pre-push': 'a pre-push hook (stops unreviewed commits)',
};

/** At most two questions, and Enter takes the usual answer to each: every check, and nothing else. */
export async function askChoices(found: string[], offered: Choices, controller: AbortController): Promise<Choices> {
  const common = { output: process.stderr, signal: controller.signal };
  const pick = async <Value extends string>(
    message: string,
    values: Value[],
    initialValues: Value[],
    labelOf: (value: Value) => string,
  ): Promise<Value[]> => {
    if (values.length === 0) return [];
    const options = values.map((value) => ({ value, label: labelOf(value) }));
    const prompt = multiselect<string>({ ...common, message, options, initialValues, required: false });
    const picked = await awaitAnswer(prompt, controller);
    return values.filter((value) => picked.includes(value));
  };
  log.info(found.join('\n'), common);
  const { checks, extras } = offered;
  return {
    checks: await pick(
      'Which commands may lapping run after each fix, to see that nothing broke?',
      checks,
      checks,
      plainLine,
    ),
    extras: await pick('Add any of these?', extras, [], (extra) => EXTRA_LABELS[extra]),
  };
}
