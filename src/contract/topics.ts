import { type BuildPlan, RISKY_TOPICS } from '../model/build-plan.ts';
import { isCompanionPath, isTestPath } from '../model/path-kinds.ts';
import { matchPaths } from '../model/paths.ts';
import { unique } from '../model/text.ts';
import type { Unit } from '../model/unit.ts';

// A step that is wrongly taken for risky costs a branch. One that is missed lands on the main line unseen.
const TOPIC_WORDS: Record<string, RegExp> = {
  'stored-data':
    /\b(stored data|migrat\w+|schemas?|databases?|db|sql\w*|postgres\w*|mysql|backfill\w*|persist\w*|storage|backups?|file format)\b/,
  security:
    /\b(secur\w+|auth|authn|authz|authenticat\w+|authori[sz]\w+|oauth\w*|sso|jwt|log ?ins?|sign ?ins?|passwords?|credentials?|secrets?|permissions?|access control|(access|api|session|refresh) (tokens?|keys?)|(en|de)crypt\w*|crypto\w*|csrf|xss|injection)\b/,
  money:
    /\b(money|pay|payments?|payouts?|payroll|billing|invoices?|refunds?|prices?|pricing|charges?|checkout|currency|currencies|tax(es)?|discounts?|subscriptions?|stripe|ledger)\b/,
};

function inWords(text: string): string {
  return text
    .replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' ')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim();
}

function isGlob(topic: string): boolean {
  return /[/*]|\.\w+$/.test(topic);
}

/** The topics that a model is asked about: lapping's own and the owner's. */
export function namedTopics({ branchFor }: BuildPlan): string[] {
  return unique([...RISKY_TOPICS, ...(Array.isArray(branchFor) ? branchFor : [])]).filter((topic) => !isGlob(topic));
}

/** Those that the step's words, the model that wrote its criteria or the paths that it changes point to. Any one is enough. */
function touched(topics: readonly string[], { request, brief }: Unit, paths: readonly string[]): string[] {
  const code = paths.filter((path) => !isTestPath(path) && !isCompanionPath(path));
  // "OAuth" and "PostgreSQL" are one word each, and `chargeCard` is two.
  const text = ` ${[request, request.toLowerCase(), ...code].map(inWords).join(' | ')} `;
  const claimed = (brief?.topics ?? []).map(inWords);
  return topics.filter((topic) => {
    if (isGlob(topic)) return paths.some(matchPaths([topic]));
    const words = inWords(topic);
    const known = Object.entries(TOPIC_WORDS).find(([name]) => inWords(name) === words)?.[1];
    return (
      claimed.includes(words) || (known?.test(text) ?? [' ', 's '].some((end) => text.includes(` ${words}${end}`)))
    );
  });
}

/** What makes a step worth a tester's pass. */
export function risksOf({ branchFor }: BuildPlan, unit: Unit, paths: readonly string[]): string[] {
  return touched(unique([...RISKY_TOPICS, ...(Array.isArray(branchFor) ? branchFor : [])]), unit, paths);
}

/** Why the owner's policy puts a step on a branch, if it does. */
export function reasonForBranch({ branchFor }: BuildPlan, unit: Unit, paths: readonly string[]): string | undefined {
  if (!Array.isArray(branchFor)) return branchFor === 'always' ? 'your policy gives every step one' : undefined;
  const topics = touched(branchFor, unit, paths);
  return topics.length > 0 ? `it touches ${topics.join(', ')}` : undefined;
}
