import { join } from 'node:path';
import { parseReview } from '../../agents/answers.ts';
import type { Halt, Round } from '../../model/event.ts';
import { type Claim, isSettled, outcomeOf } from '../../model/finding.ts';
import { hasReviewed, isUsable, lastRound, type StageState, stillRecalled } from '../../model/state.ts';
import { listSome, unique } from '../../model/text.ts';
import { standingInReview } from '../../triage/judge.ts';
import { locate, normalizePath, relocateAll } from '../../triage/locate.ts';
import { type Known, type MergedRound, mergeRound } from '../../triage/merge.ts';
import { type Consultant, limitHalt, statusOf } from '../consult.ts';
import type { Step } from '../next.ts';
import type { Run } from '../run.ts';
import { readLines } from '../settled.ts';

const NOTHING_FOUND: MergedRound = { findings: [], repeats: [], moves: [] };

export async function reviewStep(
  run: Run,
  consultant: Consultant,
  step: Extract<Step, { kind: 'review' }>,
): Promise<void> {
  const stage = run.state.stages.find(({ name }) => name === step.stage);
  if (!stage) throw new Error(`The plan has no stage "${step.stage}".`);
  const agent = run.agent(stage.name);
  const previous = stage.rounds.find(({ number }) => number === step.round - 1);
  const known = await findKnown(run);
  const inChange = new Set(run.frozen.change.paths);
  const startedAt = performance.now();
  const result = await consultant.consult({
    step: step.id,
    agent: stage.name,
    stage: stage.name,
    round: step.round,
    assignment: {
      role: 'review',
      settled: [
        ...known.recalled.filter((finding) => isSettled(finding) && inChange.has(finding.file)),
        ...known.standing,
      ],
      fixed: [...known.fixed],
      // A blocked round did not see the whole change, so the next one must not read only what is new.
      lastSeenTree: isUsable(previous) ? previous?.tree : undefined,
    },
    parse: parseReview,
    model: previous && { id: previous.requestedModel, source: previous.modelSource ?? '' },
    session: agent.resumes && previous?.session?.workDirectory === run.workDirectory ? previous.session.id : undefined,
  });

  const record = (outcome: Pick<Round, 'status'> & Partial<Round>, merged = NOTHING_FOUND, halt?: Halt): void => {
    const seconds = Math.round((performance.now() - startedAt) / 100) / 10;
    const asked = { requestedModel: result.choice?.id, modelSource: result.choice?.source };
    run.emit({
      type: 'reviewed',
      stage: stage.name,
      round: { number: step.round, tree: run.frozen.tree, seconds, ...asked, ...outcome },
      ...merged,
      halt,
    });
  };
  if (result.kind === 'mutated')
    return record({ status: 'mutated', reason: 'it changed its copy' }, NOTHING_FOUND, result.halt);
  if (result.kind === 'failure') {
    const halt =
      result.cause === 'limit' && isWorthWaitingFor(run, stage)
        ? limitHalt(agent.label, result, stage.name)
        : undefined;
    const reason = result.cause === 'limit' ? `usage limit: ${result.reason}` : result.reason;
    return record({ status: statusOf(result), reason, suggestion: result.suggestion }, NOTHING_FOUND, halt);
  }

  const { model, deniedReads } = result;
  if (previous?.model && model !== previous.model) {
    run.note(
      `${agent.label}: round ${step.round} was served by ${model}, not ${previous.model}, and is credited to it.`,
    );
  }
  const credit = { stage: stage.name, label: agent.label, model: model && (agent.trailerName?.(model) ?? model) };
  const named = await withPaths(run, consultant, result.value);
  const files = await readLines(run, named);
  const claims = named.map((claim) => locate(claim, files.get(claim.file)));
  record(
    {
      status: deniedReads.length > 0 ? 'blocked' : claims.length > 0 ? 'findings' : 'clean',
      reason: deniedReads.length > 0 ? `it was denied a read of ${listSome(unique(deniedReads), 3)}` : undefined,
      model,
      session: result.session === undefined ? undefined : { id: result.session, workDirectory: run.workDirectory },
    },
    mergeRound(claims, known, credit),
  );
}

/** An optional stage at its limit is passed over, unless no other can give the review. */
function isWorthWaitingFor(run: Run, stage: StageState): boolean {
  const others = run.state.stages.filter((other) => other !== stage && !other.skipped);
  return stage.required || !others.some((other) => hasReviewed(other) || !lastRound(other));
}

async function withPaths(run: Run, consultant: Consultant, claims: readonly Claim[]): Promise<Claim[]> {
  const { tree, change } = run.frozen;
  const entries = await run.store.entries(tree);
  const roots = [consultant.workshop.copy.directory, join(run.workDirectory, 'materials', 'base'), run.repository.root];
  const exists = (path: string): boolean => entries.has(path) || change.paths.includes(path);
  return claims.map((claim) => ({ ...claim, file: normalizePath(claim.file, roots, exists) }));
}

/** What holds for the code as it is now. A finding whose code has changed is no longer settled. */
async function findKnown(run: Run): Promise<Known> {
  const { state } = run;
  const raised = state.findings.filter(({ rule }) => !rule);
  const standing = raised.filter((finding) => outcomeOf(finding) !== 'fixed');
  const recalled = stillRecalled(state).map((finding) =>
    state.plan.preset === 'review' ? { ...finding, standing: standingInReview(finding.standing) } : finding,
  );
  const files = await readLines(run, [...standing, ...recalled]);
  return {
    count: state.findings.length,
    standing: relocateAll(standing, files),
    recalled: relocateAll(recalled, files),
    fixed: raised.filter((finding) => outcomeOf(finding) === 'fixed'),
  };
}
