import { isCut } from '../model/change.ts';
import type { Problem } from '../model/error.ts';
import type { Helper } from '../model/event.ts';
import {
  type Finding,
  LENSES,
  outcomeOf,
  proposedFix,
  SEVERITIES,
  type Severity,
  STRETCH_CHOICES,
} from '../model/finding.ts';
import { RULES_STAGE } from '../model/plan.ts';
import { describeStretch, recommend } from '../model/recommendation.ts';
import {
  type FindingReport,
  type QuestionReport,
  REPORT_VERSION,
  type Report,
  type SizeReport,
  type StageReport,
} from '../model/report.ts';
import { describeGap, isFromRuleSet, isGapInTheWay } from '../model/rule.ts';
import { addSizes } from '../model/size.ts';
import {
  currentChecks,
  hasLanded,
  isUsable,
  lastRound,
  openQuestions,
  type RunState,
  type StageState,
  suggestionFor,
} from '../model/state.ts';
import { count, listSome, unique } from '../model/text.ts';
import { fingerprintsOf } from './fingerprints.ts';
import { listFollowUps } from './follow-ups.ts';
import { reportPanel } from './panel.ts';
import { withReviewCommands } from './review-commands.ts';
import { pendingTrailers } from './trailers.ts';

/** The report for an error that came before there was a run. */
export function errorReport(error: Problem): Report {
  return {
    formatVersion: REPORT_VERSION,
    run: null,
    verdict: 'error',
    mode: null,
    base: null,
    contract: null,
    stages: [],
    helpers: [],
    findings: [],
    summary: { filesReviewed: 0, critical: 0, major: 0, minor: 0, nit: 0 },
    skippedFiles: [],
    truncated: false,
    checks: [],
    commits: [],
    unreviewed: [],
    trailers: [],
    questions: [],
    followUps: [],
    size: null,
    calls: 0,
    notes: [],
    obstacles: [],
    error,
  };
}

export function buildReport(state: RunState, workDirectory?: string): Report {
  const { frozen } = state;
  const halt = state.halt && withWayOn(state, state.halt);
  const sorted = state.findings.toSorted(bySeverityAndPlace);
  const fingerprints = fingerprintsOf(state.findings);
  const findings = sorted.map((finding) => reportFinding(state, finding, fingerprints.get(finding.id) ?? ''));
  const tally = (severity: Severity): number =>
    findings.filter((finding) => finding.severity === severity && finding.outcome !== 'rejected').length;
  const hasModelReviewed = state.stages.some(({ rounds }) => rounds.some(isUsable));
  const isRead = hasModelReviewed || (state.stages.length === 0 && state.isScanned);
  return {
    formatVersion: REPORT_VERSION,
    run: state.run,
    verdict: state.verdict ?? 'paused',
    failOn: state.plan.failOn,
    panel: reportPanel(state),
    mode: frozen?.change.mode ?? null,
    base: frozen?.change.base ?? null,
    coverage: frozen && `${frozen.change.coverage}, against ${frozen.change.baseName}`,
    contract: state.contract?.terms ?? null,
    contractSource: state.contract?.source,
    stages: [
      ...(state.plan.hasRulesStage ? [reportRules(state)] : []),
      ...state.stages.map((stage) => reportStage(state, stage)),
    ],
    helpers: [...new Map(state.helpers.map((helper): [string, Helper] => [JSON.stringify(helper), helper])).values()],
    findings,
    summary: {
      filesReviewed: isRead ? (frozen?.change.files.length ?? 0) : 0,
      critical: tally('critical'),
      major: tally('major'),
      minor: tally('minor'),
      nit: tally('nit'),
    },
    skippedFiles: frozen?.change.skipped ?? [],
    truncated: frozen?.change.skipped.some(isCut) ?? false,
    checks: currentChecks(state),
    commits: state.commits.map(({ id }) => id),
    unreviewed: state.commits.flatMap(({ id, unreviewed }) => (unreviewed ? { commit: id, ...unreviewed } : [])),
    trailers: pendingTrailers(state),
    questions: openQuestions(state).map(reportQuestion),
    followUps: listFollowUps(state, sorted),
    size: frozen ? { ...frozen.sizes, heldBack: sumHeldBack(state.findings) } : null,
    calls: state.calls,
    notes: [...state.notes, ...closingNotes(state, hasModelReviewed)],
    obstacles: state.obstacles.map((obstacle) => withWayOn(state, obstacle)),
    stopped: halt,
    workDirectory,
    error: halt?.kind === 'error' ? { message: halt.message, suggestion: halt.suggestion } : undefined,
  };
}

function withWayOn<Kind extends Problem>({ plan, run }: RunState, problem: Kind): Kind {
  return plan.preset === 'review' ? { ...problem, suggestion: withReviewCommands(problem.suggestion, run) } : problem;
}

function closingNotes(state: RunState, hasModelReviewed: boolean): string[] {
  const { frozen, plan, verdict, contract, ruled, panel } = state;
  if (!frozen || verdict === 'empty' || verdict === 'error') return [];
  const waived = [...(state.waivedSecrets ?? []), ...(ruled?.waived ?? [])];
  const hasLooseFixes = frozen.tree !== frozen.unfixedTree && frozen.tree !== frozen.snapshot.headTree;
  return [
    ...(hasModelReviewed ? [] : ['No model reviewed this change.']),
    ...(panel.fixCheckFailure
      ? [`The proposed fixes were not checked against the source: ${panel.fixCheckFailure}.`]
      : []),
    ...(ruled?.gaps ?? []).filter((gap) => !isGapInTheWay(gap, plan)).map(describeGap),
    ...(waived.length > 0 ? [`Waived by a comment: ${listSome(waived, 20)}.`] : []),
    ...(plan.preset === 'review' && contract?.terms.doneWhen.length
      ? ['A review runs no command, so Done when was not put to the test.']
      : []),
    ...(contract?.widenedBy.length ? [`You widened the contract by ${contract.widenedBy.join(', ')}.`] : []),
    ...(contract?.allowances ?? []).map((allowance) => `You widened the contract to allow this: ${allowance}.`),
    ...(hasLooseFixes && plan.selection.source === 'staged'
      ? ['The fixes are in the working tree and are not staged.']
      : []),
  ];
}

function bySeverityAndPlace(first: Finding, second: Finding): number {
  const byFile = Number(first.file > second.file) - Number(first.file < second.file);
  return SEVERITIES.indexOf(first.severity) - SEVERITIES.indexOf(second.severity) || byFile || first.line - second.line;
}

function reportFinding(state: RunState, finding: Finding, fingerprint: string): FindingReport {
  const { id, file, line, endLine, severity, category, claim, evidence, rule, credits, standing } = finding;
  const lenses = LENSES.filter((lens) => credits.some((credit) => credit.lens === lens));
  const outcome = outcomeOf(finding);
  const prefix = standing.heldBack
    ? 'held back: '
    : standing.status === 'confirmed'
      ? 'confirmed, not fixed yet: '
      : '';
  return {
    ...{ id, file, line, endLine, severity, category, claim, evidence, fix: proposedFix(finding) },
    sources: unique(credits.map(({ stage }) => stage)),
    lenses: lenses.length > 0 ? lenses : undefined,
    rule,
    outcome,
    reason: `${prefix}${standing.reason}`,
    // A secret that is gone was found gone by a scan of the new code.
    reReviewed:
      outcome === 'fixed' && (state.fixes.findLast(({ ids }) => ids.includes(id))?.isReReviewed ?? rule !== undefined),
    disputed: standing.disputed,
    parkedPatch: standing.parked?.patchFile,
    breaches: standing.breaches,
    failedCheck: standing.failedCheck,
    settledIn: standing.settledIn,
    fingerprint,
    uncertain: standing.isUncertain,
    fixCheck: standing.fixCheck && { status: standing.fixCheck.status, reason: standing.fixCheck.reason },
    recurring: state.recurrences[id],
    ...(state.plan.suggest && outcome === 'open' && reportSuggestion(state, finding)),
  };
}

function reportSuggestion(state: RunState, finding: Finding): Partial<FindingReport> {
  const { status, patch, patchFile, alsoFixes = [], reason, breaches } = suggestionFor(state, finding) ?? {};
  if (status === 'attached') return { patch, patchFile, patchAlsoFixes: alsoFixes.length > 0 ? alsoFixes : undefined };
  if (finding.isAdvice) return {};
  const isFixable = finding.standing.isFixable || isFromRuleSet(finding);
  const unasked = isFixable
    ? 'the fixer was not reached'
    : 'only a confirmed finding whose fix can fit the contract gets one';
  return { noPatchReason: reason ?? unasked, breaches };
}

function reportQuestion(finding: Finding): QuestionReport {
  const { id, file, line, claim, standing } = finding;
  const { choice, why } = recommend(finding);
  return {
    id,
    text: `${file}:${line}: ${claim} (${describeStretch(finding)})`,
    choices: [...STRETCH_CHOICES],
    rules: standing.breaches ? unique(standing.breaches.map(({ rule }) => rule)) : ['verifier'],
    patch: standing.parked?.preview,
    recommended: choice,
    why,
  };
}

function sumHeldBack(findings: readonly Finding[]): SizeReport['heldBack'] {
  const held = findings.filter(
    ({ standing: { status, heldBack, approach, settledIn } }) =>
      !settledIn && (status === 'stretching' || heldBack || approach === 'stopgap'),
  );
  return { ids: held.map(({ id }) => id), ...addSizes(held.flatMap(({ standing }) => standing.parked?.size ?? [])) };
}

function reportRules({ plan, isScanned, ruled, findings }: RunState): StageReport {
  const stage = { name: RULES_STAGE, model: null, modelSource: null, required: true };
  if (!(plan.rules ? ruled : isScanned)) return { ...stage, status: 'skipped', reason: 'not reached', rounds: [] };
  const gap = ruled?.gaps.find((each) => isGapInTheWay(each, plan));
  const matching = findings.filter((finding) => finding.rule && !finding.isGone && outcomeOf(finding) !== 'fixed');
  const status = gap ? 'failed' : matching.length > 0 ? 'findings' : 'clean';
  const found = matching.length > 0 ? `${count(matching.length, 'match', 'matches')} on` : 'no rule matches';
  const reason = gap ? `${gap.rule}: ${gap.reason}` : `${found} the added lines`;
  return { ...stage, status, reason, rounds: [{ status, cached: false }] };
}

function reportStage(state: RunState, stage: StageState): StageReport {
  const last = lastRound(stage);
  const served = stage.rounds.findLast(({ model }) => model !== undefined);
  return {
    name: stage.name,
    agent: last?.agent ?? stage.finder?.agents[0],
    model: served?.model ?? null,
    modelSource: (served ?? last)?.modelSource ?? null,
    status: stage.skipped || !last ? 'skipped' : last.status,
    reason: stage.skipped ?? describeEnding(state, stage),
    required: stage.required,
    rounds: stage.rounds.map(({ status, model, reason, seconds, parts }) => ({
      status,
      cached: false,
      model,
      reason,
      seconds,
      parts,
    })),
  };
}

function describeEnding(state: RunState, stage: StageState): string {
  const last = lastRound(stage);
  if (!last) return 'not reached';
  if (!isUsable(last)) return last.reason ?? last.status;
  if (stage.isStale) return 'it has not seen your latest edit';
  if (last.status === 'clean') return 'its last round found nothing';
  if (state.plan.preset === 'review') {
    const raised = state.findings.filter(({ credits }) =>
      credits.some((credit) => (credit.lens ?? credit.stage) === stage.name),
    );
    return `raised ${count(raised.length, 'finding')}`;
  }
  if (hasLanded(state, stage) && last.number >= stage.cap) return `reached its cap of ${stage.cap}`;
  return state.halt || hasLanded(state, stage)
    ? 'the run stopped before it was done'
    : 'nothing from its last round was landed';
}
