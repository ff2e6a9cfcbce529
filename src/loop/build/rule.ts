import { bytesOf } from '../../diff/size.ts';
import type { BuildQuestion, Objection, Ruling } from '../../model/build.ts';
import {
  type BuildRound,
  blockingFindings,
  buildPlanOf,
  capOf,
  isFromPlan,
  nameOf,
  requireRound,
  requireUnit,
} from '../../model/build-state.ts';
import { currentChecks, type RunState } from '../../model/state.ts';
import { count, listSome, thousands } from '../../model/text.ts';
import { summaryForOwner } from '../../report/build/rounds.ts';
import { rule } from '../../triage/ruling.ts';
import type { Run } from '../run.ts';
import { findUnread } from '../verdict.ts';

export async function ruleStep(run: Run): Promise<void> {
  const { state } = run;
  const [unit, round] = [requireUnit(state), requireRound(state)];
  const { tree, change, setAside } = run.frozen;
  const isEmpty = change.paths.length === 0;
  const ruling = rule({
    ...{ tree, round, isEmpty, earlier: unit.rounds.slice(unit.spentRounds, -1) },
    blocking: blockingFindings(state).map(({ id }) => id),
    objections: [...round.heldBack, ...(isEmpty ? [] : await objectionsTo(run, round))],
    ...{ threshold: buildPlanOf(state).threshold, stopsByItself: isFromPlan(state) },
  });
  const beside = (setAside.ownWork ?? []).filter((path) => !state.plan.steeringFiles.includes(path));
  if (beside.length > 0 && currentChecks(state).length > 0 && !buildPlanOf(state).setup)
    run.note(
      `The checks ran beside your uncommitted ${listSome(beside)}. With a "setup" command they run on the work alone.`,
    );
  run.emit({ type: 'ruled', ruling, question: questionAfter(state, ruling) });
}

async function objectionsTo(run: Run, { trial }: BuildRound): Promise<Objection[]> {
  const { state } = run;
  const red = currentChecks(state).filter(({ status }) => status !== 'green');
  const bytes = bytesOf((await run.reviewable()).files);
  const { maxReviewBytes = bytes } = state.plan;
  const unread = [
    ...findUnread(state).map(({ message }) => message),
    ...(bytes > maxReviewBytes
      ? [
          `The diff has ${thousands(bytes)} bytes, and one review reads no more than ${thousands(maxReviewBytes)} (maxReviewBytes).`,
        ]
      : []),
  ];
  return [
    ...red.map(
      ({ run: command, status, output }): Objection => ({
        ...{ kind: 'check', subject: `the check \`${command}\``, output },
        text: `The check \`${command}\` ${status === 'red' ? 'fails' : 'timed out'}.`,
      }),
    ),
    ...(trial?.tree === run.frozen.tree && trial.outcome === 'passes'
      ? [{ kind: 'old-code', subject: 'no test fails on the old code', text: trial.text } as const]
      : []),
    ...unread.map((text): Objection => ({ kind: 'unread', subject: 'code that no review can read', text })),
  ];
}

function questionAfter(state: RunState, ruling: Ruling): Omit<BuildQuestion, 'id'> | undefined {
  const [unit, round] = [requireUnit(state), requireRound(state)];
  const { verdict, reason } = ruling;
  if (verdict === 'PASS' || (verdict === 'FIX' && round.number < capOf(state, unit))) return undefined;
  const text = reason
    ? `${nameOf(unit)} has stopped, as ${reason.replace(/\.$/, '')}.`
    : `${nameOf(unit)} is not approved after ${count(round.number, 'round')}.`;
  const why = reason
    ? 'with a word from you on what to do'
    : `it gives ${count(buildPlanOf(state).rounds, 'more round')}`;
  return { kind: 'verdict', text, summary: summaryForOwner(state, unit, ruling), recommended: 'continue', why };
}
