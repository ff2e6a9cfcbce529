import { type Finding, isSerious, isSettled, outcomeOf, type Standing } from '../model/finding.ts';
import { groupBy } from '../model/group-by.ts';
import { RULES_STAGE } from '../model/plan.ts';
import type { RuleGap, RuleHit, RuleResults } from '../model/rule.ts';
import { unique } from '../model/text.ts';
import { anchorOf, type FileLines } from './file-lines.ts';
import { locate, relocateAll } from './locate.ts';

const MAX_FINDINGS_PER_RULE = 1000;

const WENT_AWAY: Standing = { status: 'fixed', reason: 'its line was changed or waived' };

export interface RuleContext {
  isReview: boolean;
  /** A model stage is there to verify and fix. */
  canTriage: boolean;
  /** The files with a grave hit. Without them a hit is known by its own line alone. */
  files?: ReadonlyMap<string, FileLines>;
}

export interface RuleFindings {
  findings: Finding[];
  gaps: RuleGap[];
  waived: string[];
}

/** The rule set's findings after one more pass: the known ones where they stand now, and then the new. */
export function reconcileHits(results: RuleResults, known: readonly Finding[], context: RuleContext): RuleFindings {
  const hits = results.hits.flatMap((hit) => (hit.isWaived ? [] : toFinding(hit, context)));
  const matches = new Map<Finding, Finding>();
  const inOtherFunctions = pair(hits, known, matches, ({ code }) => code?.owner);
  const fresh = pair(inOtherFunctions, known, matches, () => '');

  const kept = known.flatMap((finding) => {
    const hit = matches.get(finding);
    if (hit) return stillThere(finding, hit, context);
    const isUnknown = results.gaps.some(({ rule, paths }) => rule === finding.rule && paths.includes(finding.file));
    return isUnknown ? finding : gone(finding);
  });
  const { listed, gaps } = withinLimit(fresh, kept);
  const numbered = known.reduce((most, { id }) => Math.max(most, Number(id.slice(1))), 0);
  return {
    findings: [...kept, ...listed.map((hit, index) => ({ ...hit, id: `R${numbered + index + 1}` }))],
    gaps: joinGaps([...results.gaps, ...gaps]),
    waived: results.hits.flatMap(({ isWaived, path, line, rule }) => (isWaived ? `${path}:${line} (${rule})` : [])),
  };
}

/** Adds to `matches`, and gives the hits that are left. Of twin lines, the one that was fixed is the one that is gone. */
function pair(
  hits: readonly Finding[],
  known: readonly Finding[],
  matches: Map<Finding, Finding>,
  scopeOf: (finding: Finding) => string | undefined,
): Finding[] {
  const keyOf = (finding: Finding): string =>
    JSON.stringify([finding.rule, finding.file, finding.anchor, scopeOf(finding)]);
  const groups = groupBy(hits, keyOf);
  const isFixed = (finding: Finding): number => Number(outcomeOf(finding) === 'fixed');
  const sought = known.filter((finding) => !matches.has(finding));
  const taken = new Set<Finding>();
  for (const finding of sought.sort((first, second) => isFixed(first) - isFixed(second))) {
    const free = groups.get(keyOf(finding))?.filter((hit) => !taken.has(hit)) ?? [];
    const away = ({ line }: Finding): number => Math.abs(line - finding.line);
    const nearest = free.reduce((best, hit) => (best && away(best) <= away(hit) ? best : hit), free[0]);
    if (!nearest) continue;
    matches.set(finding, nearest);
    taken.add(nearest);
  }
  return hits.filter((hit) => !taken.has(hit));
}

/** One whose own fix did not remove it stays open, so that fixer and rule cannot go on for ever. */
function stillThere(finding: Finding, hit: Finding, { files }: RuleContext): Finding {
  const { status, approach, reason } = finding.standing;
  const wasExplained = isSettled(finding) && finding.code !== undefined && files !== undefined;
  // What was settled about the line in one function, or behind one guard, says nothing of it elsewhere.
  const isElsewhere =
    wasExplained && (hit.code?.owner !== finding.code?.owner || relocateAll([finding], files).length === 0);
  if (isElsewhere || reason === WENT_AWAY.reason) return { ...hit, id: finding.id };
  const moved = { ...finding, line: hit.line, endLine: hit.endLine, isGone: undefined };
  if (status !== 'fixed' || approach === 'stopgap') return moved;
  return { ...moved, standing: { status: 'open', reason: `${hit.rule} still matches after its fix` } };
}

function gone(finding: Finding): Finding[] {
  if (finding.isAdvice) return [];
  return [{ ...finding, isGone: true, standing: outcomeOf(finding) === 'open' ? WENT_AWAY : finding.standing }];
}

function withinLimit(hits: readonly Finding[], known: readonly Finding[]): { listed: Finding[]; gaps: RuleGap[] } {
  const byRule = [...groupBy(hits, ({ rule = '' }) => rule)].map(([rule, own]) => {
    const taken = known.filter((finding) => finding.rule === rule && !finding.isGone).length;
    return own.slice(Math.max(0, MAX_FINDINGS_PER_RULE - taken));
  });
  const unlisted = new Set(byRule.flat());
  return {
    listed: hits.filter((hit) => !unlisted.has(hit)),
    gaps: byRule.flatMap((over) => {
      const reason = `it matches ${over.length} more times than the ${MAX_FINDINGS_PER_RULE} that are listed`;
      const paths = unique(over.map(({ file }) => file));
      return over.slice(0, 1).map(({ rule = '', severity }) => ({ rule, severity, paths, reason }));
    }),
  };
}

function joinGaps(gaps: readonly RuleGap[]): RuleGap[] {
  return [...groupBy(gaps, ({ rule, reason }) => `${rule} ${reason}`).values()].flatMap((alike) =>
    alike.slice(0, 1).map((gap) => ({ ...gap, paths: unique(alike.flatMap(({ paths }) => paths)) })),
  );
}

/** It has no id yet. */
function toFinding(hit: RuleHit, context: RuleContext): Finding {
  const { rule, path: file, line, endLine, severity, category, message, suggestion } = hit;
  const claim = { file, line, endLine, severity, category, claim: message, fix: suggestion };
  const isAdvice = !isSerious(severity);
  return {
    id: '',
    ...claim,
    rule,
    anchor: anchorOf(hit.lineText),
    isAdvice: isAdvice || undefined,
    code: isAdvice ? undefined : locate(claim, context.files?.get(file)).code,
    credits: [{ stage: RULES_STAGE, label: RULES_STAGE }],
    standing: firstStanding(hit, context),
  };
}

function firstStanding({ rule, severity }: RuleHit, { isReview, canTriage }: RuleContext): Standing {
  const reason = `an added line breaks the rule ${rule}`;
  if (isReview) return { status: 'open', reason };
  if (!isSerious(severity)) return { status: 'deferred', reason: `${reason}, which never holds up a run` };
  return canTriage
    ? { status: 'new', reason }
    : { status: 'open', reason: `${reason}, and no model is there to verify it` };
}
