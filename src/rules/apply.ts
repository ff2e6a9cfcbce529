import type { BuiltInRule, RuleGap, RuleHit, RuleResults, RuleSet } from '../model/rule.ts';
import { anyType } from './built-in/any-type.ts';
import { conflictMarker } from './built-in/conflict-marker.ts';
import { evalUsage } from './built-in/eval-usage.ts';
import { focusedTest } from './built-in/focused-test.ts';
import { largeFunction } from './built-in/large-function.ts';
import { noConsoleLog } from './built-in/no-console-log.ts';
import type { Rule, Spot } from './built-in/rule.ts';
import { todoFixme } from './built-in/todo-fixme.ts';
import { ChangedFile } from './changed-file.ts';
import { projectRules } from './project-rules.ts';
import type { ScannedFile } from './secrets.ts';
import { isWaivedAt } from './waivers.ts';

const BUILT_IN: Record<Exclude<BuiltInRule, 'hardcoded-secret'>, Rule> = {
  'conflict-marker': conflictMarker,
  'eval-usage': evalUsage,
  'focused-test': focusedTest,
  'any-type': anyType,
  'large-function': largeFunction,
  'no-console-log': noConsoleLog,
  'todo-fixme': todoFixme,
};

/**
 * Every rule but the secret scan, on added lines. A rule hits a line once, and a file's hits are in line order.
 * Pass the same `rules` object throughout a run: the time that slow patterns may take is counted by it.
 */
export async function applyRules(files: readonly ScannedFile[], rules: RuleSet): Promise<RuleResults> {
  const active = [...Object.entries(BUILT_IN), ...projectRules(rules)].filter(([id]) => !rules.off.includes(id));
  const hits: RuleHit[][] = [];
  const gaps = new Map<string, RuleGap>();
  for (const scanned of files) {
    const file = new ChangedFile(scanned);
    if (file.added.length === 0) continue;
    const found: RuleHit[][] = [];
    for (const [id, rule] of active) {
      const { spots, gap: reason } = await rule.read(file, rules);
      const byLine = new Map(spots.map((spot) => [spot.line, spot]));
      found.push(Array.from(byLine.values(), (spot) => hitAt(spot, file, id, rule)));
      if (reason === undefined) continue;
      const gap = gaps.get(`${id} ${reason}`) ?? { rule: id, severity: rule.severity, paths: [], reason };
      gap.paths.push(file.path);
      gaps.set(`${id} ${reason}`, gap);
    }
    hits.push(found.flat().sort((first, second) => first.line - second.line));
  }
  return { hits: hits.flat(), gaps: [...gaps.values()] };
}

function hitAt({ line, endLine, headLine, message }: Spot, file: ChangedFile, id: string, rule: Rule): RuleHit {
  return {
    rule: id,
    path: file.path,
    line,
    ...(endLine === undefined ? {} : { endLine }),
    severity: rule.severity,
    category: rule.category,
    message: message ?? rule.message,
    suggestion: rule.suggestion,
    lineText: file.lines[line - 1] ?? '',
    isWaived: isWaivedAt(file.lines, line, id) || (headLine !== undefined && isWaivedAt(file.lines, headLine, id)),
  };
}
