import type { Severity } from '../../model/finding.ts';
import type { RuleSet } from '../../model/rule.ts';
import type { ChangedFile } from '../changed-file.ts';

export interface Spot {
  line: number;
  endLine?: number;
  /** In place of the rule's own. */
  message?: string;
  /** Another line at which a waiver counts, such as the first of a function. */
  headLine?: number;
}

export interface Reading {
  spots: Spot[];
  /** Why the rule's silence on the rest of this file means nothing. */
  gap?: string;
}

export interface Rule {
  severity: Severity;
  category: string;
  message: string;
  suggestion: string;
  read(file: ChangedFile, rules: RuleSet): Promise<Reading>;
}

export const NOTHING: Reading = { spots: [] };

/** The added lines whose code matches, outside comments and strings. */
export async function spotsInCode(
  file: ChangedFile,
  pattern: RegExp,
  isHit: (match: RegExpExecArray) => boolean = () => true,
): Promise<Spot[]> {
  const spots: Spot[] = [];
  for (const match of (await file.code()).matchAll(pattern)) {
    // A pattern ends at the word to report, and looks ahead for whatever may follow on another line.
    const line = file.lineAt(match.index + match[0].length - 1);
    if (file.isAdded(line) && spots.at(-1)?.line !== line && isHit(match)) spots.push({ line });
  }
  return spots;
}
