import { stateBack, stateCriteria } from '../contract/render.ts';
import { isBuildEvent } from '../model/build-event.ts';
import { isBuildRole, isOptionalRole, type Role } from '../model/call.ts';
import { checkKey } from '../model/check.ts';
import type { EventOf, RunEvent } from '../model/event.ts';
import { isSettled, type Move } from '../model/finding.ts';
import type { Landing } from '../model/fix.ts';
import { shortCommit } from '../model/short-ids.ts';
import { hasPanel, type RunState } from '../model/state.ts';
import { count, listSome, plainLine, shorten, unique } from '../model/text.ts';
import { describeDecider } from '../model/widening.ts';
import { describeBuildEvent } from './narrate-build.ts';

/** What to tell the user about an event. */
export interface Narration {
  /** Lines that stay. */
  lines?: string[];
  /** What the run is now waiting for. */
  waitingFor?: string;
}

const ACTIVITIES: Record<Role, string> = {
  review: 'reviewing',
  verify: 'verifying',
  refine: 'checking the proposed fixes',
  fix: 'fixing',
  contract: 'drafting the contract',
  message: 'drafting the commit message',
  plan: 'drafting the plan',
  criteria: 'writing the acceptance criteria',
  build: 'building',
  test: 'trying to break it',
  grade: 'reviewing',
};

/** In a build, a round's status line says what these would. */
const QUIET_IN_A_BUILD: RunEvent['type'][] = ['frozen', 'rules-applied', 'landing-intended', 'checked'];

export function narrate(event: RunEvent, state: RunState): Narration {
  const say = (...lines: string[]): Narration => ({ lines: lines.map((line) => shorten(plainLine(line), 400)) });
  if (isBuildEvent(event)) return say(...describeBuildEvent(event, state));
  if (state.plan.build && QUIET_IN_A_BUILD.includes(event.type)) return {};
  switch (event.type) {
    case 'run-resumed':
      return say(`Resuming run ${state.run}`);
    case 'frozen':
      return event.change.isEmpty ? {} : say(...describeCoverage(event, state));
    case 'rules-applied': {
      const matching = event.findings.filter(({ isGone }) => !isGone).length;
      return matching > 0 ? say(`Rules: ${count(matching, 'match', 'matches')}`) : {};
    }
    case 'contract-settled':
      if (state.plan.build) return { lines: stateCriteria(event.contract, event.source) };
      return state.plan.preset === 'contract'
        ? {}
        : { lines: stateBack(event.contract, event.source, state.frozen?.change.paths ?? []) };
    case 'contract-widened':
      return say(
        `Contract widened by ${listSome([...event.paths, ...event.allowances])}${event.decidedBy ? `, as ${describeDecider(event.decidedBy)} chose` : ''}`,
      );
    case 'reviewer-chosen':
      return say(...state.notes.slice(-1));
    case 'answer-reused':
      return event.role === 'review'
        ? {}
        : say(`No call for ${ACTIVITIES[event.role]}: ${event.agent}'s answer is cached`);
    case 'agent-starting':
      return { waitingFor: `Starting ${event.agent}` };
    case 'call-started':
      return { waitingFor: plainLine(describeCall(event, state)) };
    case 'reviewed':
      return say(
        describeRound(event),
        ...event.findings
          .filter((finding) => !isSettled(finding))
          .slice(0, 10)
          .map(({ id, severity, file, line, claim }) => `${id} ${severity} ${file}:${line} ${claim}`),
      );
    case 'verified':
      return say(`Verified: ${tally(event.moves)}`);
    case 'duplicates-merged':
      return say(...event.merges.slice(0, 10).map(({ id, absorbed }) => `Merged ${absorbed.join(', ')} into ${id}`));
    case 'fix-measured':
      return say(...describeHeldBack(event.moves));
    case 'edits-measured':
      return say(
        event.fix ? `Your edits to ${listSome(event.fix.paths)} are within the contract` : 'You made no edits',
      );
    case 'landing-intended':
      return say(describeLanding(event.landing));
    case 'red-checks-judged':
      return say(...describeBlame(event));
    case 'checks-started':
      return { waitingFor: plainLine(`Checking: ${event.commands.join(', ')}`) };
    case 'checked':
      return say(
        ...event.results.map(
          (result) =>
            `Check ${result.status}${event.standings[checkKey(result)] === 'red-before' ? ' before any fix' : ''}: ${result.run}`,
        ),
      );
    case 'commit-intended':
      // No ticking line here: a hook or a signing prompt may need the terminal.
      return say('Committing');
    case 'committed':
      return say(`Committed ${shortCommit(event.commit)} ${event.subject}`);
    case 'noted':
      return say(event.note);
    default:
      return {};
  }
}

/** For a place where no line ticks. */
export function narrateAsLines(event: RunEvent, state: RunState): string[] {
  const { lines = [], waitingFor } = narrate(event, state);
  return waitingFor ? [...lines, waitingFor] : lines;
}

function describeCoverage({ change }: EventOf<'frozen'>, { stages }: RunState): string[] {
  const skipped = change.skipped.map(({ path, reason }) => `${path} (${reason})`);
  const missing = stages.flatMap(({ name, skipped: reason }) => (reason ? `${name} (${reason})` : []));
  return [
    `Covering ${change.coverage}, against ${change.baseName} (${change.mode})`,
    ...(skipped.length > 0 ? [`Not reviewed: ${listSome(skipped)}`] : []),
    ...(missing.length > 0 ? [`Skipping ${missing.join(', ')}`] : []),
  ];
}

function describeCall(event: EventOf<'call-started'>, state: RunState): string {
  const { role, agent, stage, round, model, part } = event;
  const who = `${agent}${model ? ` (${model})` : ''} is ${ACTIVITIES[role]}${part ? ` part ${part.number} of ${part.of}` : ''}`;
  if (role === 'review' && hasPanel(state)) return `${stage} finder: ${who}`;
  const cap = state.stages.find(({ name }) => name === stage)?.cap;
  return isOptionalRole(role) || isBuildRole(role) || cap === undefined
    ? who
    : `${stage} round ${round}/${Math.max(round, cap)}: ${who}`;
}

function describeRound({ stage, round, findings, repeats }: EventOf<'reviewed'>): string {
  const recalled = findings.filter(isSettled).length;
  const found = [
    count(findings.length - recalled, 'new finding'),
    ...(repeats.length + recalled > 0 ? [`${repeats.length + recalled} already settled`] : []),
  ].join(', ');
  const outcome = round.status === 'findings' ? found : [round.status, round.reason ?? []].flat().join(': ');
  return `${stage} ${round.agent ? 'finder' : `round ${round.number}`}: ${outcome} (${round.isCached ? 'cached' : `${Math.round(round.seconds)}s`})`;
}

function describeLanding({ fix, rollback, moves, writes }: Landing): string {
  const what = `the fix for ${listSome(moves.map(({ id }) => id))}`;
  if (rollback) return `Rolling back ${what}, to run the check without it`;
  return `${fix ? 'Landing' : 'Taking back'} ${what}: ${listSome(writes.map(({ path }) => path))}`;
}

function describeBlame({ brokenByFix, watch, moves }: EventOf<'red-checks-judged'>): string[] {
  if (watch.length > 0) return ['One of the fixes breaks the check, so they land again one at a time'];
  return moves
    .slice(0, 10)
    .map(({ id, standing }) =>
      standing.status === 'open'
        ? `${id} stays open: ${standing.reason}`
        : `The fix for ${id} broke \`${brokenByFix}\`; the fixer gets one more try`,
    );
}

function tally(moves: readonly Move[]): string {
  const statuses = moves.map(({ standing }) => standing.status);
  return unique(statuses)
    .map((status) => `${statuses.filter((each) => each === status).length} ${status}`)
    .join(', ');
}

function describeHeldBack(moves: readonly Move[]): string[] {
  const isSplit = moves.some(({ standing }) => standing.status === 'confirmed');
  const settled = moves.filter(({ standing }) => standing.status !== 'confirmed');
  return [
    ...(isSplit ? ['The batch cannot land as it is, so each finding is fixed by itself'] : []),
    ...settled
      .slice(0, 10)
      .map(
        ({ id, standing }) => `${id} ${standing.status === 'open' ? 'stays open' : 'is held back'}: ${standing.reason}`,
      ),
  ];
}
