import { type Finding, isSerious, outcomeOf, type Standing } from '../model/finding.ts';
import { groupBy } from '../model/group-by.ts';
import { RULES_STAGE } from '../model/plan.ts';
import type { RuleGap, RuleHit, RuleResults } from '../model/rule.ts';
import { unique } from '../model/text.ts';
import { anchorOf } from './file-lines.ts';

const MAX_FINDINGS_PER_RULE = 1000;

export interface RuleContext {
  isReview: boolean;
  /** A model stage is there to verify and fix. */
  canTriage: boolean;
  /** The user has edited since `known` were raised, so a line in other words may be another problem. */
  isEdited: boolean;
}

export interface RuleFindings {
  findings: Finding[];
  gaps: RuleGap[];
  waived: string[];
}

/** The rule set's findings after one more pass: the known ones where they stand now, and then the new. */
export function reconcileHits(results: RuleResults, known: readonly Finding[], context: RuleContext): RuleFindings {
  const hits = results.hits.filter(({ isWaived }) => !isWaived);
  const matches = new Map<Finding, RuleHit>();
  const sought = known.filter(({ isGone, standing }) => !(isGone && standing.status === 'fixed'));
  let fresh = pair(hits, sought, matches, ({ rule, file, anchor }) => [rule, file, anchor]);
  // A fix that only rewords the line raises nothing new, or fixer and rule could go on for ever.
  const lost = known.filter((finding) => !matches.has(finding) && !finding.isGone && !context.isEdited);
  fresh = pair(fresh, lost, matches, ({ rule, file }) => [rule, file]);

  const kept = known.flatMap((finding) => {
    const hit = matches.get(finding);
    if (hit) return stillThere(finding, hit);
    const isUnknown = results.gaps.some(({ rule, paths }) => rule === finding.rule && paths.includes(finding.file));
    return isUnknown ? finding : gone(finding);
  });
  const { listed, gaps } = withinLimit(fresh, kept);
  const numbered = known.reduce((most, { id }) => Math.max(most, Number(id.slice(1))), 0);
  return {
    findings: [...kept, ...listed.map((hit, index) => toFinding(hit, `R${numbered + index + 1}`, context))],
    gaps: joinGaps([...results.gaps, ...gaps]),
    waived: results.hits.flatMap(({ isWaived, path, line, rule }) => (isWaived ? `${path}:${line} (${rule})` : [])),
  };
}

type Place = Pick<Finding, 'rule' | 'file' | 'anchor'>;

function placeOf({ rule, path, lineText }: RuleHit): Place {
  return { rule, file: path, anchor: anchorOf(lineText) };
}

/** Adds to `matches`, and gives the hits that are left. Of twin lines, the one that was fixed is the one that is gone. */
function pair(
  hits: readonly RuleHit[],
  findings: readonly Finding[],
  matches: Map<Finding, RuleHit>,
  keyOf: (place: Place) => unknown[],
): RuleHit[] {
  if (findings.length === 0) return [...hits];
  const groups = groupBy(hits, (hit) => JSON.stringify(keyOf(placeOf(hit))));
  const isFixed = (finding: Finding): number => Number(outcomeOf(finding) === 'fixed');
  const taken = new Set<RuleHit>();
  for (const finding of findings.toSorted((first, second) => isFixed(first) - isFixed(second))) {
    const free = groups.get(JSON.stringify(keyOf(finding)))?.filter((hit) => !taken.has(hit)) ?? [];
    const away = ({ line }: RuleHit): number => Math.abs(line - finding.line);
    const nearest = free.reduce((best, hit) => (best && away(best) <= away(hit) ? best : hit), free[0]);
    if (!nearest) continue;
    matches.set(finding, nearest);
    taken.add(nearest);
  }
  return hits.filter((hit) => !taken.has(hit));
}

function stillThere(finding: Finding, hit: RuleHit): Finding {
  const moved = { ...finding, ...placeOf(hit), line: hit.line, endLine: hit.endLine, isGone: undefined };
  const { status, approach } = finding.standing;
  if (status !== 'fixed' || approach === 'stopgap') return moved;
  return { ...moved, standing: { status: 'open', reason: `${hit.rule} still matches after its fix` } };
}

function gone(finding: Finding): Finding[] {
  if (finding.isAdvice) return [];
  const fixed: Standing = { status: 'fixed', reason: 'its line was changed or waived' };
  return [{ ...finding, isGone: true, standing: outcomeOf(finding) === 'open' ? fixed : finding.standing }];
}

function withinLimit(hits: readonly RuleHit[], known: readonly Finding[]): { listed: RuleHit[]; gaps: RuleGap[] } {
  const byRule = [...groupBy(hits, ({ rule }) => rule)].map(([rule, own]) => {
    const taken = known.filter((finding) => finding.rule === rule && !finding.isGone).length;
    return own.slice(Math.max(0, MAX_FINDINGS_PER_RULE - taken));
  });
  const unlisted = new Set(byRule.flat());
  return {
    listed: hits.filter((hit) => !unlisted.has(hit)),
    gaps: byRule.flatMap((over) => {
      const reason = `it matches ${over.length} more times than the ${MAX_FINDINGS_PER_RULE} that are listed`;
      const paths = unique(over.map(({ path }) => path));
      return over.slice(0, 1).map(({ rule, severity }) => ({ rule, severity, paths, reason }));
    }),
  };
}

function joinGaps(gaps: readonly RuleGap[]): RuleGap[] {
  return [...groupBy(gaps, ({ rule, reason }) => `${rule} ${reason}`).values()].flatMap((alike) =>
    alike.slice(0, 1).map((gap) => ({ ...gap, paths: unique(alike.flatMap(({ paths }) => paths)) })),
  );
}

function toFinding(hit: RuleHit, id: string, context: RuleContext): Finding {
  const { line, endLine, severity, category, message, suggestion } = hit;
  return {
    ...{ id, ...placeOf(hit), line, endLine, severity, category, claim: message, fix: suggestion },
    credits: [{ stage: RULES_STAGE, label: RULES_STAGE }],
    isAdvice: !isSerious(severity) || undefined,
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
