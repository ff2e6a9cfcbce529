import { countOccurrences } from '../model/lines.ts';
import { RULE_ID } from '../model/rule.ts';

const KEYWORD = 'lapping-allow';
const WAIVER = new RegExp(`${KEYWORD}:?[ \\t]{1,9}(${RULE_ID}(?:, {0,9}${RULE_ID}){0,20})`, 'g');
/** secretlint's own comment, which the secret scan honours too. */
export const SECRETLINT_WAIVER = 'secretlint-disable';

export function waiverComment(rule: string): string {
  return `${KEYWORD} ${rule}`;
}

function rulesWaivedIn(text: string): string[] {
  return Array.from(text.matchAll(WAIVER), ([, rules = '']) => rules.split(/, */)).flat();
}

/** Whether a comment excuses this line, counted from 1, from the rule. */
export function isWaivedAt(lines: readonly string[], line: number, rule: string): boolean {
  const [above = '', own = ''] = [lines[line - 2], lines[line - 1]];
  // A waiver on the line above counts only as a comment of its own, not as the tail of other code.
  const standsAlone = above.replace(/^\W+/, '').startsWith(KEYWORD);
  return rulesWaivedIn(own).includes(rule) || (standsAlone && rulesWaivedIn(above).includes(rule));
}

/** A comment that names two rules counts twice, so that widening a waiver shows as adding one. */
export function countWaivers(text: string): number {
  return rulesWaivedIn(text).length + countOccurrences(text, SECRETLINT_WAIVER);
}
