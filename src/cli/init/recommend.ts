import { VENDORS } from '../../agents/registry.ts';
import { requireAgent } from '../../config/stages.ts';
import { RISKY_TOPICS } from '../../model/build-plan.ts';
import { LappingError } from '../../model/error.ts';
import type { InitAnswers } from '../../model/init-answers.ts';
import type { Seat } from '../../model/seat.ts';
import { listSome, unique } from '../../model/text.ts';
import { type CurrentSettings, canSetModel, currentReviewer } from './current-settings.ts';
import type { RiskKind } from './path-signs.ts';
import type { QuestionId } from './questions.ts';
import { availableAgents, type Survey } from './survey.ts';

const AS_GIVEN = 'as your flags say';
const AS_SET = 'as the settings have it';

const BLOCKERS: Record<RiskKind, string> = {
  migrations: 'A migration that cannot be rolled back, or an edit to one that has already run',
  auth: 'A change to who may do what, with no test of the case that is refused',
  payments: 'A charge or refund that can happen twice, or money held in floating point',
};

export interface Recommendation {
  answers: InitAnswers;
  reasons: Record<QuestionId, string>;
}

interface Grounds {
  found: Survey;
  settings: CurrentSettings;
  given: Partial<InitAnswers>;
}

type Advice<Key extends keyof InitAnswers> = [answers: Pick<InitAnswers, Key>, reason: string];

/** A flag outranks the settings, which outrank what was found. */
export function recommend(grounds: Grounds): Recommendation {
  const [seats, models] = adviseModels(grounds);
  const [policy, pullRequests] = advisePullRequests(grounds);
  const [merger, merging] = adviseMerging(grounds);
  const [extra, blockers] = adviseBlockers(grounds);
  const [globs, privacy] = advisePrivate(grounds);
  const [breaker, tester] = adviseTester(grounds, seats);
  return {
    answers: { ...seats, ...policy, ...merger, ...extra, ...globs, ...breaker },
    reasons: { models, pullRequests, merging, blockers, private: privacy, tester },
  };
}

function adviseModels({ found, settings, given }: Grounds): Advice<'builder' | 'reviewer'> {
  const { merged, project } = settings;
  const agents = availableAgents(found);
  const otherThan = (taken: string | undefined): string | undefined => agents.find((name) => name !== taken) ?? taken;
  const namedBuilder = given.builder?.agent ?? merged.builder;
  // The default stages are not written out, so beside the repository's own builder they count as chosen.
  const isChosen = merged.stages !== undefined || (namedBuilder !== undefined && namedBuilder === project.builder);
  const reviewer =
    given.reviewer?.agent ?? (isChosen ? currentReviewer(settings) : undefined) ?? otherThan(namedBuilder);
  const builder = namedBuilder ?? otherThan(reviewer);
  if (builder === undefined || reviewer === undefined) {
    throw new LappingError(
      `There is no agent to build with: none of ${VENDORS.map(({ program }) => program).join(', ')} is on PATH, and the settings have no command agent.`,
      'Install one and run this again, or name the ones that you will install with --builder and --reviewer.',
    );
  }
  requireAgent(merged, builder, 'builder', VENDORS);
  requireAgent(merged, reviewer, 'reviewer', VENDORS);
  const seats = { builder: seatOf(builder, settings, given), reviewer: seatOf(reviewer, settings, given) };
  if (given.builder || given.reviewer) return [seats, AS_GIVEN];
  if (merged.builder) return [seats, AS_SET];
  return [seats, builder === reviewer ? 'no other agent was found' : 'a second model sees what the first one missed'];
}

function seatOf(agent: string, settings: CurrentSettings, given: Grounds['given']): Seat {
  const current = settings.merged.agents?.[agent]?.model;
  const [model = current, second] = unique(
    [given.builder, given.reviewer].flatMap((seat) => (seat?.agent === agent && seat.model) || []),
  );
  if (second !== undefined) {
    throw new LappingError(
      `${agent} is given two models, ${model} and ${second}, and an agent has one.`,
      'Give both the same model, or choose another agent as the builder or the reviewer.',
    );
  }
  if (model !== current && !canSetModel(settings, agent)) {
    throw new LappingError(
      `Your own settings define the agent "${agent}", and a model in the repository's would replace all of that.`,
      `Set "agents.${agent}.model" in your own settings, and give the name alone here.`,
    );
  }
  return { agent, model };
}

function advisePullRequests({ found, settings, given }: Grounds): Advice<'branchFor' | 'pullRequests'> {
  const { branchFor, push, openPullRequest } = settings.merged.build ?? {};
  const globs = found.risks.flatMap(({ places }) => places.map((place) => place.replace(/\/$/, '/**')));
  const answers: Pick<InitAnswers, 'branchFor' | 'pullRequests'> = {
    branchFor: given.branchFor ?? branchFor ?? unique([...RISKY_TOPICS, ...globs]),
    pullRequests: given.pullRequests ?? (push ? (openPullRequest ? 'open' : 'push') : 'text'),
  };
  if (given.branchFor || given.pullRequests) return [answers, AS_GIVEN];
  return [answers, branchFor || push ? AS_SET : 'mistakes there cost the most, and pushing is yours to turn on'];
}

function adviseMerging({ settings, given }: Grounds): Advice<'mergeBy'> {
  if (given.mergeBy) return [{ mergeBy: given.mergeBy }, AS_GIVEN];
  if (settings.merged.build?.merge) return [{ mergeBy: 'lapping' }, AS_SET];
  return [{ mergeBy: 'owner' }, 'a person should read a risky step before it lands'];
}

function adviseBlockers({ found, settings, given }: Grounds): Advice<'blockers'> {
  const blockers = given.blockers ?? settings.project.build?.blockers;
  if (blockers) return [{ blockers }, given.blockers ? AS_GIVEN : AS_SET];
  return [{ blockers: found.risks.map(({ kind }) => BLOCKERS[kind]) }, describeRisks(found)];
}

function advisePrivate({ found, settings, given }: Grounds): Advice<'private'> {
  const globs = given.private ?? settings.project.private;
  if (globs) return [{ private: globs }, given.private ? AS_GIVEN : AS_SET];
  return [
    { private: found.privateFolders.map((folder) => `${folder}/**`) },
    found.privateFolders.length > 0 ? 'their names suggest private data' : 'no folder looks private',
  ];
}

function adviseTester(grounds: Grounds, seats: Pick<InitAnswers, 'builder' | 'reviewer'>): Advice<'tester'> {
  const { found, settings, given } = grounds;
  if (given.tester === null && settings.user.tester) {
    throw new LappingError(
      `Your own settings name the tester "${settings.user.tester}", and a repository cannot take that away.`,
      'Remove "tester" from your own settings, or leave out `--tester none`.',
    );
  }
  const named = given.tester === undefined ? settings.merged.tester : given.tester;
  if (typeof named === 'string') requireAgent(settings.merged, named, 'tester', VENDORS);
  if (given.tester !== undefined) return [{ tester: given.tester }, AS_GIVEN];
  // "No tester" has no key of its own, so settings that describe a build and name none have declined one.
  if (named || settings.project.build) return [{ tester: named ?? null }, AS_SET];
  if (found.risks.length === 0) return [{ tester: null }, `it costs calls, and ${describeRisks(found)}`];
  const third = availableAgents(found).find((name) => name !== seats.builder.agent && name !== seats.reviewer.agent);
  return [{ tester: third ?? seats.reviewer.agent }, describeRisks(found)];
}

function describeRisks({ risks }: Survey): string {
  if (risks.length === 0) return 'there is no sign of migrations, auth or payments';
  return `there are signs of ${listSome(risks.map(({ kind }) => kind))}`;
}
