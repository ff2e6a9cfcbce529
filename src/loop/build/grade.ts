import { type Failure, failure, type ModelChoice } from '../../agents/agent.ts';
import { type GradeAnswer, parseGrade } from '../../agents/build-answers.ts';
import { isFailure } from '../../agents/launch.ts';
import { buildPlanOf, isFromPlan, requireRound, requireUnit } from '../../model/build-state.ts';
import type { Round } from '../../model/call.ts';
import { describeSeat, isSameModel, type Seat } from '../../model/seat.ts';
import { findingsNumbered, findingsWithIds } from '../../model/state.ts';
import { listSome } from '../../model/text.ts';
import type { BuildRound } from '../../model/unit.ts';
import { builderReportOf, evidenceOf } from '../../report/build/for-agents.ts';
import { type RaisedClaim, sortClaims } from '../../triage/grading.ts';
import { locate } from '../../triage/locate.ts';
import type { Consultant } from '../calls/consult.ts';
import { type Answered, type Consultation, statusOf } from '../calls/question.ts';
import { Halted, type Run, secondsSince } from '../run.ts';
import { readLines } from '../settled.ts';
import { withPaths } from '../steps/review.ts';
import { warnOfSameModel } from './announce.ts';
import { haltWithoutAnswer } from './no-answer.ts';
import { creditOf, sittingOf } from './sitting.ts';

/** How providers word a request that their filters turned away. */
const FILTERED = /usage polic|content[ _-]?(filter|polic)|flagged (as|for)|invalid_prompt/i;

type Ending = Pick<Round, 'status' | 'reason' | 'model' | 'isCached'>;

/** A new process and a new conversation each time, in a copy where the builder has never been. */
export async function gradeStep(run: Run, consultant: Consultant, step: string): Promise<void> {
  const { state } = run;
  const { reviewer, reviewerRole, axes } = buildPlanOf(state);
  const [unit, round] = [requireUnit(state), requireRound(state)];
  const { tree, snapshot } = run.frozen;
  const standIn = round.passedOver.length > 0 ? await findStandIn(run, consultant, round) : undefined;
  const agent = standIn?.agent ?? reviewer;
  const commit = isFromPlan(state) ? (snapshot.head ?? undefined) : undefined;
  const startedAt = performance.now();
  const result = await consultant.consult({
    step,
    agent,
    stage: reviewer,
    round: round.number,
    model: standIn?.choice,
    parse: (text) => parseGrade(text, axes),
    assignment: {
      role: 'grade',
      axes,
      commit,
      builderReport: builderReportOf(round),
      evidence: evidenceOf(state, round),
      dismissed: findingsWithIds(state, unit.findingIds).filter(({ standing }) => standing.isUsersChoice),
      ...sittingOf(state, reviewerRole),
    },
  });
  const asRound = (ending: Ending): Round => ({
    number: round.number,
    tree,
    seconds: Math.round(secondsSince(startedAt) * 10) / 10,
    agent: standIn?.agent,
    requestedModel: result.choice?.id,
    modelSource: result.choice?.source,
    ...ending,
  });
  const fail = (status: Round['status'], cause: Failure): void =>
    run.emit({
      type: 'grade-failed',
      round: asRound({ status, reason: cause.reason }),
      halt: haltWithoutAnswer(run, agent, 'grade', cause),
    });

  const reason = refusalIn(result, standIn !== undefined);
  if (reason) return run.emit({ type: 'grade-refused', refusal: { agent, model: result.choice?.id, reason } });
  if (result.kind === 'mutated')
    return run.emit({
      type: 'grade-failed',
      round: asRound({ status: 'mutated', reason: 'it changed its copy' }),
      halt: result.halt,
    });
  if (result.kind === 'failure') return fail(statusOf(result), result);
  if (result.deniedReads.length > 0)
    return fail('blocked', failure('unsafe', `it was denied a read of ${listSome(result.deniedReads)}`));
  const status = result.value.findings.length > 0 ? 'findings' : 'clean';
  await record(
    run,
    consultant,
    agent,
    result,
    commit,
    asRound({ status, model: result.model, isCached: result.isCached }),
  );
}

/** Why another model has to be asked. A stand-in that is not there is passed over too, but a usage limit is waited for. */
function refusalIn(result: Consultation<GradeAnswer>, isStandIn: boolean): string | undefined {
  if (result.kind !== 'failure') return result.kind === 'answer' ? result.value.refused : undefined;
  const isAbsent = isStandIn && statusOf(result) === 'unavailable' && result.cause !== 'limit';
  return result.cause === 'refused' || isAbsent || FILTERED.test(result.reason) ? result.reason : undefined;
}

/** The reviewer's other models, then the other stages' agents. The model that built the work comes last of all. */
async function findStandIn(
  run: Run,
  consultant: Consultant,
  { passedOver }: BuildRound,
): Promise<Seat & { choice: ModelChoice }> {
  const { reviewer, standIns, builder } = buildPlanOf(run.state);
  const modelsOf = async (agent: string, role: 'build' | 'grade'): Promise<ModelChoice[]> => {
    const lineup = await consultant.lineUp(run.agent(agent), role);
    return isFailure(lineup) ? [] : lineup.choices;
  };
  const built = { agent: builder, model: (await modelsOf(builder, 'build'))[0]?.id };
  let lastResort: (Seat & { choice: ModelChoice }) | undefined;
  for (const agent of [reviewer, ...standIns]) {
    for (const choice of await modelsOf(agent, 'grade')) {
      const seat = { agent, model: choice.id, choice };
      if (passedOver.some((refusal) => isSameModel(refusal, seat))) continue;
      if (!isSameModel(built, seat)) return seat;
      lastResort ??= seat;
    }
  }
  if (lastResort) return lastResort;
  throw new Halted({
    kind: 'no-answer',
    message: `No model would review this: ${passedOver.map((each) => `${describeSeat(each)}: ${each.reason}`).join('; ')}.`,
    suggestion: '`lapping resume` asks again. With a further agent among the stages, a new run has one to switch to.',
  });
}

async function record(
  run: Run,
  consultant: Consultant,
  agent: string,
  { value, model }: Answered<GradeAnswer>,
  commit: string | undefined,
  ended: Round,
): Promise<void> {
  const { state } = run;
  const round = requireRound(state);
  const { tree, change } = run.frozen;
  const reviewer = creditOf(run, agent, model);
  const { tester, claims: probed = [] } = (round.probe?.tree === tree && round.probe) || {};
  // "There are no tests" is about no one file.
  const placed = value.findings.map((claim) => ({ ...claim, file: claim.file || (change.files[0] ?? '') }));
  const named = [
    ...(await withPaths(run, consultant, placed)).map((claim) => ({ ...claim, credit: reviewer })),
    ...(tester ? probed.map((claim) => ({ ...claim, credit: tester })) : []),
  ];
  const files = await readLines(run, named);
  const claims = named.map((claim): RaisedClaim => ({ ...claim, ...locate(claim, files.get(claim.file)) }));
  const { raised, ...sorted } = sortClaims(claims, {
    known: findingsWithIds(state, requireUnit(state).findingIds),
    count: findingsNumbered(state),
    round,
    passesStyle: isFromPlan(state),
  });
  warnOfSameModel(run, { agent: round.builder.stage, model: round.builder.model }, { agent, model: reviewer.model });
  const { scores, text, stop } = value;
  const grade = { tree, commit, reviewer, scores, text, stop, raised, files: change.files };
  run.emit({ type: 'graded', grade, round: ended, ...sorted });
}
