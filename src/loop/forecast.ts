import type { Failure } from '../agents/agent.ts';
import { isFailure } from '../agents/launch.ts';
import type { CallRange, Forecast, StageForecast } from '../model/forecast.ts';
import { overAllowance, type Plan, RULES_STAGE } from '../model/plan.ts';
import { canTriageRules, findingsThatAre, hasPanel, type RunState, type StageState } from '../model/state.ts';
import { addRanges, rangesOf, type StageOutlook } from '../quota/call-range.ts';
import { expectReview, measuredRuns, type SpendHistory, shareBeyondReviews } from '../quota/expected-spend.ts';
import { maskWithin } from '../rules/mask.ts';
import { lookUpFirstReview } from './calls/ask-reviewer.ts';
import type { Consultant, Lineup } from './calls/consult.ts';
import { diffBytesOf, readSpendHistory, warnOfLargeSpend } from './calls/large-spend.ts';
import type { Run } from './run.ts';
import { chooseReviewerStep } from './steps/choose-reviewer.ts';
import { seatPanelStep } from './steps/panel.ts';
import { findKnown, reviewStep, toldOf } from './steps/review.ts';
import { findObstacles, hasOpenSecret, isReviewable } from './verdict.ts';

type Weighed = Omit<StageForecast, 'calls'> & StageOutlook;

/** What a run that has come as far as its first review would go on to cost. It calls no model. */
export async function forecast(run: Run, consultant: Consultant, typed: Plan): Promise<Forecast> {
  const { change } = run.frozen;
  const isStopped = change.isEmpty || !isReviewable(change) || hasOpenSecret(run.state);
  const ruleFixes = canTriageRules(run.state) && findingsThatAre(run.state, 'new').length > 0 ? 2 : 0;
  const isUnchosen = typed.quick && run.state.chosen.length === 0 && run.state.stages.some(({ skipped }) => !skipped);
  // Behind a contract that has yet to be drafted, these steps have not been reached.
  if (!isStopped && hasPanel(run.state)) await seatPanelStep(run);
  if (!isStopped && isUnchosen) await chooseReviewerStep(run, consultant);

  const history = readSpendHistory(run);
  const diffBytes = await diffBytesOf(run);
  const weighed: Weighed[] = [];
  for (const stage of isStopped ? [] : run.state.stages)
    weighed.push(await weigh(run, consultant, stage, history, diffBytes));
  const running = weighed.filter(({ skipped }) => !skipped);
  const ranges = rangesOf(run.state.plan, running, ruleFixes > 0);
  const stages = weighed.map((stage): StageForecast => {
    const { unpaid, parts, hasFindings, ...shown } = stage;
    return { ...shown, calls: ranges[running.indexOf(stage)] ?? { least: 0, most: 0 } };
  });
  if (running.some(({ unpaid }) => unpaid > 0)) await warnOfLargeSpend(run);

  const mayFind = running.some(({ unpaid, hasFindings }) => unpaid > 0 || hasFindings);
  const calls = addRanges([...ranges, ...(running.length > 0 ? beyondStages(run.state, mayFind, ruleFixes) : [])]);
  const firstReviews = running.map(({ expectedTokens }) => expectedTokens);
  const sum = firstReviews.reduce((total: number, tokens) => total + (tokens ?? 0), 0);
  return maskWithin({
    formatVersion: 1,
    dryRun: true,
    mode: change.mode,
    base: change.base,
    coverage: `${change.coverage}, against ${change.baseName}`,
    contract: run.state.contract?.terms ?? null,
    files: change.files.length,
    diffBytes,
    stages: [...(typed.hasRulesStage && !isStopped ? [rulesStage(ruleFixes)] : []), ...stages],
    calls,
    expectedTokens:
      firstReviews.includes(null) || (sum === 0 && calls.most > 0)
        ? null
        : Math.round(sum * (1 + shareBeyondReviews(history))),
    runsMeasured: measuredRuns(history).length,
    budget: overAllowance({}, typed),
    notes: [...run.state.notes, ...describeOutlook(run.state, isStopped, running.length)],
  } as const);
}

async function weigh(
  run: Run,
  consultant: Consultant,
  stage: StageState,
  history: SpendHistory,
  diffBytes: number,
): Promise<Weighed> {
  const { name, cap, skipped, required } = stage;
  const { agent, lineup } = skipped
    ? { agent: stage.finder?.agents[0] ?? name, lineup: undefined }
    : await findReader(run, consultant, stage);
  const idle = { name, agent, cap, model: null, modelSource: null, cached: false, expectedTokens: null };
  const none = { ...idle, unpaid: 0, parts: 0, hasFindings: false };
  if (!lineup) return { ...none, skipped };
  if (isFailure(lineup))
    return { ...none, skipped: `${lineup.reason}${required ? ', so the run would be incomplete' : ''}` };

  const told = toldOf(run, await findKnown(run, stage.finder?.lens));
  const { questions, hits } = await lookUpFirstReview(run, consultant, stage, agent, told);
  const unpaid = hits.filter((hit) => !hit).length;
  const isPassedOver = !required && run.state.stages.some((other) => other.required);
  if (unpaid > 0 && lineup.room.level === 'out' && isPassedOver) return { ...none, skipped: lineup.room.reason };
  const before = findingsThatAre(run.state, 'new').length;
  // What it found bears on whether the next stage's cached review holds.
  if (unpaid === 0)
    await reviewStep(run, consultant, [{ kind: 'review', id: `review:${name}:1`, stage: name, round: 1 }]);

  const choice = (unpaid === 0 && hits[0]?.choice) || lineup.choices[0];
  const { look } = questions[0];
  const bytes = look && look.modelId === choice?.id ? look.diffBytes : diffBytes / questions.length;
  const perCall = unpaid === 0 ? 0 : expectReview(history, agent, bytes);
  const { level, reason, resetsAt } = lineup.room;
  return {
    ...idle,
    model: choice?.id ?? null,
    modelSource: choice?.source ?? null,
    cached: unpaid === 0,
    unpaid,
    parts: questions.length,
    hasFindings: findingsThatAre(run.state, 'new').length > before,
    expectedTokens: perCall === undefined ? null : perCall * unpaid,
    quota: { level, reason, resetsAt: resetsAt ? new Date(resetsAt).toISOString() : undefined },
  };
}

/** The stage's agent or, for a finder whose agent is not there, the first stand-in that is. */
async function findReader(
  run: Run,
  consultant: Consultant,
  { name, finder }: Pick<StageState, 'name' | 'finder'>,
): Promise<{ agent: string; lineup: Lineup | Failure }> {
  const [agent = name, ...standIns] = finder?.agents ?? [];
  const lineup = await consultant.lineUp(run.agent(agent), 'review');
  const isThere = !isFailure(lineup) && lineup.room.level !== 'out';
  return isThere || !finder || standIns.length === 0
    ? { agent, lineup }
    : findReader(run, consultant, { name, finder: { ...finder, agents: standIns } });
}

function rulesStage(most: number): StageForecast {
  const calls = { least: 0, most };
  return {
    name: RULES_STAGE,
    agent: null,
    model: null,
    modelSource: null,
    cap: 1,
    cached: false,
    calls,
    expectedTokens: 0,
  };
}

/** The calls that belong to no model stage. Any of them may turn out to be cached, apart from a draft that is known not to be. */
function beyondStages(state: RunState, mayFind: boolean, ruleFixes: number): CallRange[] {
  const { plan, contract, ledger } = state;
  const needsMessage = isMessageDrafted(state);
  const isNew = ledger.length === 0;
  return [
    { least: 0, most: ruleFixes },
    { least: Number(!contract), most: Number(!contract) },
    { least: Number(needsMessage && isNew), most: Number(needsMessage) },
    { least: 0, most: mayFind && hasPanel(state) ? 2 : 0 },
    { least: 0, most: Number(plan.suggest === true && (mayFind || state.findings.length > 0)) },
  ];
}

function isMessageDrafted({ plan, frozen }: RunState): boolean {
  return plan.commit && plan.message === undefined && frozen?.change.mode === 'pre-commit';
}

function describeOutlook(state: RunState, isStopped: boolean, running: number): string[] {
  if (state.frozen?.change.isEmpty) return ['There is no change to review.'];
  if (isStopped)
    return findObstacles(state).map(({ message }) => `The run would stop before any model call. ${message}`);
  if (state.stages.length > 0 && running === 0) return ['No model is ready to review, so the run would be incomplete.'];
  if (running === 0) return [];
  return [
    ...(state.contract ? [] : ['A model would draft the contract first. --goal saves that call.']),
    ...(isMessageDrafted(state) ? ['A model would draft the commit message. -m saves that call.'] : []),
  ];
}
