import type { Brief } from '../model/build.ts';
import type { Contract } from '../model/contract.ts';
import type { Unit } from '../model/unit.ts';
import { withoutPowers } from './terms.ts';

/** For when no model gave criteria. */
export const PLAIN_BRIEF: Brief = { criteria: [], nonGoals: [], topics: [] };

const PLAIN_CRITERIA = ['The goal is met as it is written.', 'Tests cover what the change adds or alters.'];

/** The owner's own words come first and whole, so that no restatement can drop a part of them. */
export function contractFor({ request, clarification }: Unit, brief: Brief): Contract {
  const { restatement, criteria, nonGoals, doubt } = brief;
  const goal = [
    request,
    ...(restatement ? [`Restated: ${restatement}`] : []),
    ...(clarification ? [describeClarification(clarification)] : []),
    ...(doubt ? [`Assumed: ${doubt.assumption}`] : []),
  ];
  // Without its `$`, a model's command is only words.
  const doneWhen = criteria.map((item) => item.replace(/(^|`)\$\s+/g, '$1'));
  const contract = withoutPowers({ goal: goal.join('\n\n'), inScope: [], nonGoals, doneWhen });
  const isThin = contract.doneWhen.length < PLAIN_CRITERIA.length;
  return isThin ? { ...contract, doneWhen: [...contract.doneWhen, ...PLAIN_CRITERIA] } : contract;
}

export function describeClarification({ question, answer }: NonNullable<Unit['clarification']>): string {
  return `Asked: ${question}\nThe owner's answer: ${answer}`;
}

const NAMES_A_BUG = /^(bug|bug-?fix|hotfix)\b|\b(fix|repair|correct)\w*\b.*\b(bug|regression|crash)/i;
const SOUNDS_LIKE_A_FIX =
  /^(fix|repair|correct)\w*\b(?!.*\b(typos?|lint\w*|format\w*|warnings?|spelling|comments?|docs?|readme)\b)/i;

/** A title that names a bug settles it. Otherwise the model's word counts, and the title only without one. */
export function fixesBug({ step, title, brief }: Unit): boolean {
  return step !== undefined && (NAMES_A_BUG.test(title) || (brief?.fixesBug ?? SOUNDS_LIKE_A_FIX.test(title)));
}
