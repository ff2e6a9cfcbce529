import { join } from 'node:path';
import type { Round } from '../../model/call.ts';
import { type Claim, isSameRaiser, isSettled, type Lens, outcomeOf } from '../../model/finding.ts';
import type { Halt } from '../../model/outcome.ts';
import { mayBeShownToModels } from '../../model/rule.ts';
import {
  findingsNumbered,
  hasReviewed,
  lastRound,
  quickCandidates,
  type StageState,
  stillRecalled,
} from '../../model/state.ts';
import { listSome, unique } from '../../model/text.ts';
import { firstToReset, limitHalt } from '../../quota/halts.ts';
import { standingInReview } from '../../triage/judge.ts';
import { locate, normalizePath, relocateAll } from '../../triage/locate.ts';
import { type Known, mergeRound } from '../../triage/merge.ts';
import { askReviewer, type Reading, type Told } from '../calls/ask-reviewer.ts';
import type { Consultant } from '../calls/consult.ts';
import { statusOf, suggestionOf } from '../calls/question.ts';
import type { Step } from '../next.ts';
import type { Run } from '../run.ts';
import { readLines } from '../settled.ts';

type ReviewStep = Extract<Step, { kind: 'review' }>;

interface AskedRound {
  stage: StageState;
  number: number;
  known: Omit<Known, 'count'>;
  reading: Reading;
  seconds: number;
}

/** The reviewers are asked at the same time, and recorded in order, so that no id depends on who was quickest. */
export async function reviewStep(run: Run, consultant: Consultant, steps: readonly ReviewStep[]): Promise<void> {
  const results = await Promise.allSettled(steps.map((step) => ask(run, consultant, step)));
  for (const result of results) if (result.status === 'fulfilled') await record(run, consultant, result.value);
  const thrown = results.find((result) => result.status === 'rejected');
  if (thrown) throw thrown.reason;
}

async function ask(run: Run, consultant: Consultant, step: ReviewStep): Promise<AskedRound> {
  const stage = run.state.stages.find(({ name }) => name === step.stage);
  if (!stage) throw new Error(`The plan has no stage "${step.stage}".`);
  const known = await findKnown(run, stage.finder?.lens);
  const told = toldOf(run, known);
  const startedAt = performance.now();
  const reading = await askReviewer(run, consultant, { stage, step: step.id, round: step.round }, told);
  return { stage, number: step.round, known, reading, seconds: Math.round((performance.now() - startedAt) / 100) / 10 };
}

export function toldOf(run: Run, known: Omit<Known, 'count'>): Told {
  const inChange = new Set(run.frozen.change.paths);
  const recalled = known.recalled.filter((finding) => isSettled(finding) && inChange.has(finding.file));
  const placed = new Set(known.standing.map(({ id }) => id));
  const displaced = run.state.findings.filter(
    (finding) => !finding.rule && !placed.has(finding.id) && ['open', 'deferred'].includes(outcomeOf(finding)),
  );
  return { settled: [...recalled, ...known.standing], fixed: [...known.fixed], displaced };
}

async function record(run: Run, consultant: Consultant, asked: AskedRound): Promise<void> {
  const { stage, number, known, reading, seconds } = asked;
  const { last, parts } = reading;
  const agent = run.agent(reading.agent);
  const { halt, ...outcome } = describeOutcome(run, stage, reading);
  const previous = stage.rounds.find((round) => round.number === number - 1);
  if (last.kind === 'answer' && previous?.model && last.model !== previous.model) {
    run.note(
      `${agent.label}: round ${number} was served by ${last.model}, not ${previous.model}, and is credited to it.`,
    );
  }
  const model = outcome.model && (agent.trailerName?.(outcome.model) ?? outcome.model);
  const credit = { stage: agent.name, label: agent.label, model, lens: stage.finder?.lens };
  // After a halt the parts that were answered are kept as they are, and recorded when the round is whole.
  const named = await withPaths(run, consultant, halt ? [] : reading.claims);
  const files = await readLines(run, named);
  const claims = named.map((claim) => locate(claim, files.get(claim.file)));
  const merged = mergeRound(claims, { ...known, count: findingsNumbered(run.state) }, credit);
  // A round that is taken up again repeats the parts that it had got through, which the verifier has judged since.
  const isReplay = parts && stage.rounds.some((round) => round.number === number && round.tree === run.frozen.tree);
  const replayed = known.standing.filter(
    ({ credits }) => isReplay && credits.some((other) => isSameRaiser(other, credit)),
  );
  run.emit({
    type: 'reviewed',
    stage: stage.name,
    round: {
      number,
      tree: run.frozen.tree,
      seconds,
      agent: stage.finder && agent.name,
      parts: parts?.of,
      isCached: reading.isCached || undefined,
      requestedModel: last.choice?.id,
      modelSource: last.choice?.source,
      ...outcome,
    },
    ...merged,
    moves: merged.moves.filter((move) => !replayed.some(({ id }) => id === move.id)),
    halt,
  });
}

function describeOutcome(
  run: Run,
  stage: StageState,
  { agent, last, claims, deniedReads, parts }: Reading,
): Pick<Round, 'status'> & Partial<Round> & { halt?: Halt } {
  if (last.kind === 'mutated')
    return {
      status: 'mutated',
      reason: stage.finder ? 'the shared copy was changed' : 'it changed its copy',
      halt: last.halt,
    };
  if (last.kind === 'failure') {
    const skippable = hasOtherReviewer(run, stage) ? stage.name : undefined;
    const limit = last.cause === 'limit' ? limitHalt(run.agent(agent), last, skippable) : undefined;
    return {
      status: statusOf(last),
      reason: `${parts ? `part ${parts.asked} of ${parts.of}: ` : ''}${limit && !last.isReserved ? 'usage limit: ' : ''}${last.reason}`,
      suggestion: suggestionOf(last),
      limit,
      halt: statusOf(last) === 'unavailable' ? limitToWaitFor(run, stage, limit) : undefined,
    };
  }
  return {
    status: deniedReads.length > 0 ? 'blocked' : claims.length > 0 ? 'findings' : 'clean',
    reason: deniedReads.length > 0 ? `it was denied a read of ${listSome(unique(deniedReads), 3)}` : undefined,
    model: last.model,
    // A conversation that held one part is no memory of the change.
    session: last.session === undefined || parts ? undefined : { id: last.session, workDirectory: run.workDirectory },
  };
}

/** An optional stage at its limit is passed over, unless no other can give the review. So is a quick run's choice. */
function limitToWaitFor(run: Run, stage: StageState, limit: Halt | undefined): Halt | undefined {
  const { state } = run;
  if (state.plan.quick && stage.rounds.every(({ status }) => status === 'unavailable')) {
    if (quickCandidates(state).length > 0) return undefined;
    const passedOver = state.stages.filter(({ name, isSpare }) => isSpare && state.chosen.includes(name));
    return firstToReset([limit ?? [], passedOver.flatMap((other) => lastRound(other)?.limit ?? [])].flat());
  }
  return stage.required || !hasOtherReviewer(run, stage) ? limit : undefined;
}

/** Another stage has reviewed, or still can. */
function hasOtherReviewer({ state }: Run, stage: StageState): boolean {
  const others = state.stages.filter((other) => other !== stage && !other.skipped);
  return quickCandidates(state).length > 0 || others.some((other) => hasReviewed(other) || !lastRound(other));
}

export async function withPaths<Each extends Claim>(
  run: Run,
  consultant: Consultant,
  claims: readonly Each[],
): Promise<Each[]> {
  if (claims.length === 0) return [];
  const { tree, change } = run.frozen;
  const entries = await run.store.entries(tree);
  const roots = [consultant.workshop.copy.directory, join(run.workDirectory, 'materials', 'base'), run.repository.root];
  const exists = (path: string): boolean => entries.has(path) || change.paths.includes(path);
  return claims.map((claim) => ({ ...claim, file: normalizePath(claim.file, roots, exists) }));
}

/** What holds for the code as it is now. A finding whose code has changed is no longer settled. A finder knows of no other's. */
export async function findKnown(run: Run, lens: Lens | undefined): Promise<Omit<Known, 'count'>> {
  const { state } = run;
  const raised = state.findings
    .filter(mayBeShownToModels)
    .filter(({ rule, credits }) => rule || credits.some((credit) => credit.lens === lens));
  const standing = raised.filter((finding) => outcomeOf(finding) !== 'fixed');
  const recalled = stillRecalled({ ...state, findings: raised }).map((finding) =>
    state.plan.preset === 'review' ? { ...finding, standing: standingInReview(finding.standing) } : finding,
  );
  const files = await readLines(run, [...standing, ...recalled]);
  return {
    standing: relocateAll(standing, files),
    recalled: relocateAll(recalled, files),
    fixed: raised.filter((finding) => outcomeOf(finding) === 'fixed'),
  };
}
