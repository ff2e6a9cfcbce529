import type { Finding } from '../model/finding.ts';

/** Where a later run would raise it again. A rule's finding is its line. A reviewer's outlasts an edit that did not mend it. */
export function placeOf({ file, rule, anchor, code }: Pick<Finding, 'file' | 'rule' | 'anchor' | 'code'>): string {
  return JSON.stringify(rule ? [file, rule, anchor] : [file, code?.owner]);
}
