import type { BuildAnswer, BuildQuestion } from '../../model/build.ts';
import type { BuildEvent } from '../../model/build-event.ts';
import type { Round } from '../../model/call.ts';
import type { EventOf, RunEvent } from '../../model/event.ts';
import type { Landing } from '../../model/fix.ts';
import { isFromRuleSet } from '../../model/rule.ts';
import type { RunState } from '../../model/state.ts';
import { unique } from '../../model/text.ts';
import type { BuildRound, BuildState, Unit } from '../../model/unit.ts';
import { withFrozen } from '../fold/fixes.ts';

// The part of the fold that follows a build: its units, their rounds and the owner's answers.

function withUnit(build: BuildState, change: (unit: Unit) => Partial<Unit>): BuildState {
  const unit = build.units.at(-1);
  return unit && !unit.isClosed ? { ...build, units: build.units.with(-1, { ...unit, ...change(unit) }) } : build;
}

function withRound(build: BuildState, change: (round: BuildRound) => Partial<BuildRound>): BuildState {
  return withUnit(build, ({ rounds }) => {
    const round = rounds.at(-1);
    return round ? { rounds: rounds.with(-1, { ...round, ...change(round) }) } : {};
  });
}

function asking(build: BuildState, question: Omit<BuildQuestion, 'id'> | undefined): BuildState {
  return { ...build, question: question && { ...question, id: `Q${build.questionsAnswered + 1}` } };
}

export function buildChangesFrom(state: RunState, event: BuildEvent): Partial<RunState> {
  const { build } = state;
  switch (event.type) {
    case 'build-announced':
      return { build: { ...build, isAnnounced: true } };
    case 'plan-drafted':
      return { build: asking({ ...build, draft: { text: event.text, isLanded: false } }, event.question) };
    case 'plan-finished':
      return { build: { ...build, isFinished: true } };
    case 'unit-started':
      return unitStarted(state, event);
    case 'briefed':
      return {
        build: asking(
          withUnit(build, () => ({ brief: event.brief })),
          event.question,
        ),
      };
    case 'build-asked':
      return { build: asking(build, event.question) };
    case 'build-answered':
      return {
        build: {
          ...answered(build, event.answer, event.decidedBy),
          question: undefined,
          questionsAnswered: build.questionsAnswered + 1,
        },
      };
    case 'built': {
      const { turn, work, heldBack } = event;
      const round = { ...turn, work, heldBack, hasEdits: false, refusals: [], passedOver: [] };
      return {
        build: withUnit(build, ({ rounds }) => ({ rounds: [...rounds, { ...round, number: rounds.length + 1 }] })),
      };
    }
    case 'work-settled':
      return {
        build: withRound(build, ({ heldBack }) => ({ work: event.work, heldBack: [...heldBack, ...event.heldBack] })),
      };
    case 'work-rejected': {
      const rejection = { tree: event.tree, output: event.output };
      // A hook that fails may have rewritten files.
      return { build: withRound(build, () => ({ rejection })), needsComparing: true };
    }
    case 'old-code-tried':
      return { build: withRound(build, () => ({ trial: event.trial })) };
    case 'probed':
      return { build: withRound(build, () => ({ probe: event.probe })) };
    case 'grade-refused':
      return {
        build: withRound(build, ({ refusals, passedOver }) => ({
          refusals: [...refusals, event.refusal],
          passedOver: [...passedOver, event.refusal],
        })),
      };
    case 'grade-failed':
      return { stages: withStageRound(state, event.round) };
    case 'graded':
      return graded(state, event);
    case 'ruled': {
      const { ruling, question } = event;
      const sequel = ruling.verdict === 'FIX' && !question ? 'continue' : undefined;
      return {
        build: asking(
          withRound(build, () => ({ ruling, sequel, wasRuled: true })),
          question,
        ),
      };
    }
    case 'unit-ended': {
      const { outcome, parked, leftOver = [] } = event;
      return { build: withUnit(build, () => ({ outcome, parked, leftOver, endedAt: state.frozen?.snapshot.head })) };
    }
    case 'record-lost':
      return { build: withUnit(build, () => ({ record: undefined })) };
    case 'switch-intended':
      return { switchIntent: event.move };
    case 'switch-abandoned':
      return { switchIntent: undefined };
    case 'switched':
      return switched(state, event);
    case 'published':
      return { build: withUnit(build, () => ({ publication: event.publication })) };
    case 'unit-closed':
      return { build: withUnit(build, () => ({ isClosed: true })) };
  }
}

/** Each unit has its own base, contract and rule findings. */
function unitStarted({ build, frozen, findings }: RunState, event: EventOf<'unit-started'>): Partial<RunState> {
  const { step, title, request, base, baseTree, isPlanIgnored, branch } = event;
  const unit: Unit = {
    ...{ step, title, request, base, baseTree, isPlanIgnored, spentRounds: 0, isClosed: false },
    branch: branch && { ...branch, isLeft: false, commitsBefore: 0 },
    ...{ guidance: [], rounds: [], findingIds: [], commits: [], leftOver: [] },
  };
  return {
    build: { ...build, units: [...build.units, unit], needsDescribing: true },
    frozen: frozen && { ...frozen, change: { ...frozen.change, base }, unfixedTree: frozen.tree },
    findings: findings.filter((finding) => !isFromRuleSet(finding)),
    contract: undefined,
    ruled: undefined,
    fixes: [],
  };
}

function answered(build: BuildState, { choice, text }: BuildAnswer, decidedBy?: string): BuildState {
  const kind = build.question?.kind;
  if (kind === 'stretch') return withRound(build, () => ({ stretchChoice: choice, stretchDecidedBy: decidedBy }));
  if (kind === 'verdict') {
    const decided = withRound(build, () => ({ sequel: choice, sequelDecidedBy: decidedBy }));
    if (choice !== 'continue') return decided;
    return withUnit(decided, ({ guidance, rounds }) => ({
      spentRounds: rounds.length,
      guidance: text ? [...guidance, text] : guidance,
    }));
  }
  // The criteria followed an assumption, so an answer has them written again.
  return withUnit(build, ({ brief }) =>
    brief?.doubt && text ? { brief: undefined, clarification: { question: brief.doubt.question, answer: text } } : {},
  );
}

function withStageRound({ stages }: RunState, round: Round): RunState['stages'] {
  return stages.map((stage) => ({ ...stage, rounds: [...stage.rounds, round], isStale: false }));
}

function graded(state: RunState, { grade, round, findings }: EventOf<'graded'>): Partial<RunState> {
  const raised = findings.map(({ id }) => id);
  return {
    build: withUnit(
      withRound(state.build, () => ({ grade, passedOver: [] })),
      ({ findingIds }) => ({ findingIds: unique([...findingIds, ...raised]) }),
    ),
    stages: withStageRound(state, round),
    findings: [...state.findings.filter(({ id }) => !raised.includes(id)), ...findings],
  };
}

function switched(state: RunState, { move }: EventOf<'switched'>): Partial<RunState> {
  const snapshot = state.frozen && { ...state.frozen.snapshot, branch: move.to, head: move.at };
  return {
    switchIntent: undefined,
    frozen: snapshot && withFrozen(state, { snapshot }),
    build: withUnit(state.build, ({ branch, commits }) => ({
      branch: branch
        ? { ...branch, isLeft: true }
        : { name: move.to, base: move.from, isLeft: false, commitsBefore: commits.length },
    })),
  };
}

/** What the engine's other events mean for a build. `state` is as it was before the event. */
export function followInBuild(state: RunState, event: Exclude<RunEvent, BuildEvent>): BuildState {
  const { build, landing, halt } = state;
  switch (event.type) {
    case 'run-resumed': {
      const skipsPublishing = build.skipsPublishing || event.skipsPublishing === true;
      return { ...withRound(build, () => (halt?.kind === 'no-answer' ? { passedOver: [] } : {})), skipsPublishing };
    }
    case 'frozen':
      return { ...(event.inBuild ? afterResume(build, event.inBuild) : build), needsDescribing: false };
    case 'contract-settled':
    case 'contract-widened':
      return withUnit(build, () => ({ contract: event.contract }));
    case 'landed':
      return landing ? afterLanding(build, landing) : build;
    case 'committed': {
      const unit = build.units.at(-1);
      const committed = withUnit(build, ({ commits }) => ({ commits: [...commits, event.commit] }));
      return { ...committed, needsDescribing: unit !== undefined && unit.outcome === undefined };
    }
    default:
      return build;
  }
}

/** What a hook added is scanned and ruled on like the rest, before the reviewer sees it. */
export function afterCommitInBuild(state: RunState, { ownWork = [] }: EventOf<'committed'>): Partial<RunState> {
  const { frozen, ruled, build } = state;
  const setAside = frozen && { ...frozen.setAside, ownWork: [...(frozen.setAside.ownWork ?? []), ...ownWork] };
  return {
    frozen: setAside && withFrozen(state, { setAside }),
    ...(build.needsDescribing && { isScanned: false, ruled: ruled && { ...ruled, isStale: true } }),
  };
}

function afterResume(build: BuildState, { edited, rulesAgain }: NonNullable<EventOf<'frozen'>['inBuild']>): BuildState {
  const mended = withRound(build, ({ heldBack, sequel, rejection }) => ({
    // What the builder could not land, the owner may now have done.
    heldBack: heldBack.filter(({ path }) => (path === undefined ? edited.length === 0 : !edited.includes(path))),
    rejection: sequel === 'continue' ? rejection : undefined,
  }));
  if (!rulesAgain) return mended;
  const unruled = withRound(mended, () => ({ ruling: undefined, sequel: undefined }));
  const question = build.question?.kind === 'verdict' ? undefined : build.question;
  return { ...withUnit(unruled, () => ({ outcome: undefined })), question };
}

function afterLanding(build: BuildState, { fix, document }: Landing): BuildState {
  if (document?.kind === 'plan') return { ...build, draft: build.draft && { ...build.draft, isLanded: true } };
  if (document) return withUnit(build, () => ({ record: document.path }));
  return fix ? { ...withRound(build, () => ({ work: undefined, hasEdits: true })), needsDescribing: true } : build;
}
