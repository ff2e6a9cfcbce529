import { z } from 'zod';
import { type Finding, isAtLeast, type Severity, severitySchema } from './finding.ts';
import { listSome } from './text.ts';

export const SECRET_RULE = 'hardcoded-secret';
export const BUILT_IN_RULES = [
  SECRET_RULE,
  'eval-usage',
  'conflict-marker',
  'focused-test',
  'no-console-log',
  'any-type',
  'large-function',
  'todo-fixme',
] as const;
export type BuiltInRule = (typeof BUILT_IN_RULES)[number];

export const DEFAULT_FUNCTION_LINES = 50;

/** The source of a pattern for a rule's id, in the settings and in a waiver. */
export const RULE_ID = String.raw`\w{1,64}(?:[./-]\w{1,64}){0,9}`;

/** A project's pattern. JavaScript has no `(?i)` of its own, and knows `\p{…}` only under a flag. */
export function compilePattern(pattern: string): RegExp {
  const source = pattern.replace(/^\(\?i\)/, '');
  return new RegExp(source, `${source === pattern ? '' : 'i'}${/\\[pPu]\{/.test(source) ? 'u' : ''}`);
}

const projectRuleSchema = z.object({
  id: z.string(),
  pattern: z.string(),
  files: z.array(z.string()).optional(),
  severity: severitySchema,
  category: z.string(),
  message: z.string(),
  suggestion: z.string(),
});
export type ProjectRule = z.infer<typeof projectRuleSchema>;

/** What the rules stage applies. The secret scan is no part of it, since that runs whatever the stages are. */
export const ruleSetSchema = z.object({
  off: z.array(z.string()),
  project: z.array(projectRuleSchema),
  maxFunctionLines: z.number().optional(),
});
export type RuleSet = z.infer<typeof ruleSetSchema>;

/** An added line that breaks a rule. */
export interface RuleHit {
  rule: string;
  path: string;
  line: number;
  endLine?: number;
  severity: Severity;
  category: string;
  /** Never quotes the line, which may hold a secret. */
  message: string;
  suggestion: string;
  /** The whole of `line`, by which the hit is known again. */
  lineText: string;
  /** A comment in the file excuses it. */
  isWaived: boolean;
}

/** A rule that could not be applied to these files, so its silence there means nothing. */
export const ruleGapSchema = z.object({
  rule: z.string(),
  severity: severitySchema,
  paths: z.array(z.string()),
  reason: z.string(),
});
export type RuleGap = z.infer<typeof ruleGapSchema>;

export interface RuleResults {
  hits: RuleHit[];
  gaps: RuleGap[];
}

export function isSecret({ rule }: Pick<Finding, 'rule'>): boolean {
  return rule === SECRET_RULE;
}

/** From the rules stage, which the secret scan is no part of. */
export function isFromRuleSet(finding: Finding): boolean {
  return finding.rule !== undefined && !isSecret(finding);
}

export function mayBeShownToModels(finding: Finding): boolean {
  return !isSecret(finding) && !finding.isAdvice;
}

/** Nobody writes a lock file or generated code, but a merge leaves its markers there as anywhere. */
export function forUnreviewedText({ off }: RuleSet): RuleSet {
  return { off: [...off, ...BUILT_IN_RULES.filter((rule) => rule !== 'conflict-marker')], project: [] };
}

/** A gap counts when a finding of that rule would have. */
export function isGapInTheWay({ severity }: RuleGap, bar: { failOn?: Severity; maxFindings?: number }): boolean {
  return isAtLeast(severity, bar.failOn ?? 'major') || bar.maxFindings !== undefined;
}

export function describeGap({ rule, paths, reason }: RuleGap): string {
  return `The rule ${rule} does not cover ${listSome(paths, 3)}: ${reason}.`;
}
