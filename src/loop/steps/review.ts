import { join } from 'node:path';
import { parseReview } from '../../agents/answers.ts';
import type { Halt, Round } from '../../model/event.ts';
import { type Claim, outcomeOf } from '../../model/finding.ts';
import { findingsThatAre, hasReviewed, isUsable, lastRound, type StageState } from '../../model/state.ts';
import { listSome, unique } from '../../model/text.ts';
import { type LocatedClaim, locate, normalizePath } from '../../triage/locate.ts';
import { type MergedRound, mergeRound } from '../../triage/merge.ts';
import { type Consultant, limitHalt, statusOf } from '../consult.ts';
import type { Step } from '../next.ts';
import type { Run } from '../run.ts';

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
  const startedAt = performance.now();
  const result = await consultant.consult({
    step: step.id,
    agent: stage.name,
    stage: stage.name,
    round: step.round,
    assignment: {
      role: 'review',
      settled: run.state.findings.filter((finding) => !finding.rule && outcomeOf(finding) !== 'fixed'),
      fixed: findingsThatAre(run.state, 'fixed').filter(({ rule }) => !rule),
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
  const claims = await locateClaims(run, consultant, result.value);
  record(
    {
      status: deniedReads.length > 0 ? 'blocked' : claims.length > 0 ? 'findings' : 'clean',
      reason: deniedReads.length > 0 ? `it was denied a read of ${listSome(unique(deniedReads), 3)}` : undefined,
      model,
      session: result.session === undefined ? undefined : { id: result.session, workDirectory: run.workDirectory },
    },
    mergeRound(claims, run.state.findings, credit),
  );
}

/** An optional stage at its limit is passed over, unless no other can give the review. */
function isWorthWaitingFor(run: Run, stage: StageState): boolean {
  const others = run.state.stages.filter((other) => other !== stage && !other.skipped);
  return stage.required || !others.some((other) => hasReviewed(other) || !lastRound(other));
}

async function locateClaims(run: Run, consultant: Consultant, claims: readonly Claim[]): Promise<LocatedClaim[]> {
  const { tree, change } = run.frozen;
  const entries = await run.store.entries(tree);
  const roots = [consultant.workshop.copy.directory, join(run.workDirectory, 'materials', 'base'), run.repository.root];
  const exists = (path: string): boolean => entries.has(path) || change.paths.includes(path);
  const named = claims.map((claim) => ({ ...claim, file: normalizePath(claim.file, roots, exists) }));
  const texts = await run.store.readTexts(
    tree,
    unique(named.map(({ file }) => file)).filter((path) => !run.absentPaths.has(path)),
  );
  return named.map((claim) => locate(claim, texts.get(claim.file)));
}
