import type { Helper } from '../model/call.ts';
import { isCut } from '../model/change.ts';
import type { Problem } from '../model/error.ts';
import { type Finding, type Severity, STRETCH_CHOICES } from '../model/finding.ts';
import { SETTINGS_FILE } from '../model/path-kinds.ts';
import { describeStretch, recommend } from '../model/recommendation.ts';
import { type QuestionReport, REPORT_VERSION, type Report, type SizeReport } from '../model/report.ts';
import { describeGap, isGapInTheWay } from '../model/rule.ts';
import { addSizes } from '../model/size.ts';
import { currentChecks, isUsable, openQuestions, type RunState } from '../model/state.ts';
import { listSome, unique } from '../model/text.ts';
import { withBuild } from './build/report.ts';
import { bySeverityAndPlace, reportFindings } from './findings.ts';
import { listFollowUps } from './follow-ups.ts';
import { reportPanel } from './panel.ts';
import { describeReceipts } from './receipt.ts';
import { withReviewCommands } from './review-commands.ts';
import { reportSpending } from './spending.ts';
import { reportRules, reportStage } from './stages.ts';
import { pendingTrailers } from './trailers.ts';
import { describeWidenings } from './widenings.ts';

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
    cachedAnswers: 0,
    tokens: null,
    notes: [],
    obstacles: [],
    error,
  };
}

export function buildReport(state: RunState, workDirectory?: string): Report {
  const { frozen } = state;
  const halt = state.halt && withWayOn(state, state.halt);
  const sorted = state.findings.toSorted(bySeverityAndPlace);
  const findings = reportFindings(state, sorted);
  const tally = (severity: Severity): number =>
    findings.filter((finding) => finding.severity === severity && finding.outcome !== 'rejected').length;
  const hasModelReviewed = state.stages.some(({ rounds }) => rounds.some(isUsable));
  const isRead = hasModelReviewed || (state.stages.length === 0 && state.isScanned);
  const report: Report = {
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
    widenings: state.widenings.length > 0 ? state.widenings : undefined,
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
    receipts: state.receipts,
    trailers: pendingTrailers(state),
    questions: openQuestions(state).map(reportQuestion),
    followUps: listFollowUps(state, sorted),
    size: frozen ? { ...frozen.sizes, heldBack: sumHeldBack(state.findings) } : null,
    ...reportSpending(state.ledger),
    notes: [...state.notes, ...closingNotes(state, hasModelReviewed)],
    obstacles: state.obstacles.map((obstacle) => withWayOn(state, obstacle)),
    stopped: halt,
    workDirectory,
    error: halt?.kind === 'error' ? { message: halt.message, suggestion: halt.suggestion } : undefined,
  };
  return withBuild(report, state);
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
    ...(hasModelReviewed || (plan.build && frozen.tree === frozen.unfixedTree)
      ? []
      : ['No model reviewed this change.']),
    ...describeOwnSettings(state),
    ...(state.receipts ? describeReceipts(state.receipts) : []),
    ...(panel.fixCheckFailure
      ? [`The proposed fixes were not checked against the source: ${panel.fixCheckFailure}.`]
      : []),
    ...(ruled?.gaps ?? []).filter((gap) => !isGapInTheWay(gap, plan)).map(describeGap),
    ...(waived.length > 0 ? [`Waived by a comment: ${listSome(waived, 20)}.`] : []),
    ...(plan.preset === 'review' && contract?.terms.doneWhen.length
      ? ['A review runs no command, so Done when was not put to the test.']
      : []),
    ...describeWidenings(state.widenings),
    ...(hasLooseFixes && plan.selection.source === 'staged'
      ? ['The fixes are in the working tree and are not staged.']
      : []),
  ];
}

/** In CI, a review of the checkout goes by the settings of whoever wrote the change. */
function describeOwnSettings({ plan, frozen }: RunState): string[] {
  const isOfCheckout = plan.preset === 'review' && plan.selection.range === undefined;
  if (!isOfCheckout || plan.configFile !== undefined || !frozen?.change.paths.includes(SETTINGS_FILE)) return [];
  const off = plan.rules?.off.length ? `, with ${listSome(plan.rules.off, 20)} turned off` : '';
  return [
    `The change edits ${SETTINGS_FILE}, and was reviewed by the working tree's version${off}. For someone else's work, use --range or --pr.`,
  ];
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
