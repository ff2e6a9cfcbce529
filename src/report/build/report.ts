import { choicesOf } from '../../model/build.ts';
import type { BuildReport, BuildRoundReport, BuildStepReport } from '../../model/build-report.ts';
import { isFromPlan, lastRuling } from '../../model/build-state.ts';
import type { Report } from '../../model/report.ts';
import { currentChecks, type RunState } from '../../model/state.ts';
import { count, unique } from '../../model/text.ts';
import { acceptingAgent, type BuildRound, type Unit } from '../../model/unit.ts';
import { describeRuling } from './rounds.ts';

/** Where a build's report differs from a finishing pass's. A plan's spans all of its steps. */
export function withBuild(report: Report, state: RunState): Report {
  const { build: plan } = state.plan;
  if (!plan) return report;
  const { units, question } = state.build;
  const { builder, reviewer, rounds, threshold, axes, planFile = null } = plan;
  const build: BuildReport = {
    builder,
    reviewer,
    rounds,
    threshold,
    axes,
    plan: planFile,
    steps: units.map((unit) => reportUnit(state, unit)),
  };
  const last = units.at(-1);
  const read = unique(units.flatMap((unit) => unit.rounds.flatMap(({ grade }) => grade?.files ?? [])));
  return {
    ...report,
    build,
    size: null,
    base: units[0] ? units[0].base : report.base,
    coverage: isFromPlan(state)
      ? `${count(units.length, 'step')} of ${planFile}`
      : `${count(state.frozen?.change.paths.length ?? 0, 'file')} built on HEAD`,
    summary: { ...report.summary, filesReviewed: read.length },
    // The tree has moved on by the record, or by what a hook did.
    checks: last?.outcome ? currentChecks(state, lastRuling(last)?.tree) : report.checks,
    // A finding counts as fixed only once a review has left it out.
    findings: report.findings.map((finding) => ({ ...finding, reReviewed: finding.outcome === 'fixed' })),
    questions: question ? [{ ...question, choices: choicesOf(question), rules: [] }] : [],
  };
}

function reportUnit(state: RunState, unit: Unit): BuildStepReport {
  const { step, title, contract, outcome, commits, record, branch, publication, parked } = unit;
  return {
    ...{ number: step?.number ?? null, title, contract: contract ?? null, outcome: outcome ?? 'unfinished' },
    acceptedBy: acceptingAgent(unit),
    rounds: unit.rounds.map((round) => reportRound(state, round)),
    ...{ commits, review: record, parkedPatch: parked?.patchFile },
    branch: branch && {
      ...{
        name: branch.name,
        base: branch.base,
        pullRequestFile: publication?.file,
        pushedTo: publication?.remote,
        pullRequest: publication?.url,
      },
      merged: publication?.isMergedThere === true || (branch.isLeft && outcome !== 'abandoned'),
    },
  };
}

function reportRound(state: RunState, round: BuildRound): BuildRoundReport {
  const { number, builder, summary, answers, grade, ruling, refusals, trial } = round;
  return {
    ...{
      number,
      verdict: ruling?.verdict ?? null,
      status: ruling ? describeRuling(state, round, ruling) : 'not judged yet',
    },
    ...{
      mean: ruling?.mean ?? null,
      scores: grade?.scores ?? null,
      blocking: ruling?.blocking ?? [],
      stopReason: ruling?.reason,
    },
    objections: (ruling?.objections ?? round.heldBack).map(({ kind, text }) => ({ kind, text })),
    builder: { agent: builder.stage, model: builder.model ?? null },
    reviewer: grade ? { agent: grade.reviewer.stage, model: grade.reviewer.model ?? null } : null,
    ...{ refusals, commit: grade?.commit, builderReport: summary, answers, oldCode: trial?.outcome },
  };
}
