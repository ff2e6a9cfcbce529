import { bytesOf } from '../../diff/size.ts';
import type { BuildQuestion, Objection, Ruling } from '../../model/build.ts';
import {
  blockingFindings,
  buildPlanOf,
  capOf,
  isFromPlan,
  nameOf,
  requireRound,
  requireUnit,
} from '../../model/build-state.ts';
import { checkKey, outputForAgents } from '../../model/check.ts';
import { currentChecks, type RunState } from '../../model/state.ts';
import { count, listSome, thousands } from '../../model/text.ts';
import type { BuildRound } from '../../model/unit.ts';
import { summaryForOwner } from '../../report/build/rounds.ts';
import { rule } from '../../triage/ruling.ts';
import type { Run } from '../run.ts';
import { findUnread } from '../verdict.ts';
import { findOwnCode } from './own-work.ts';

export async function ruleStep(run: Run): Promise<void> {
  const { state } = run;
  const [unit, round] = [requireUnit(state), requireRound(state)];
  const { tree, change } = run.frozen;
  const isEmpty = change.paths.length === 0;
  const ruling = rule({
    tree,
    round,
    isEmpty,
    earlier: unit.rounds.slice(unit.spentRounds, -1),
    blocking: blockingFindings(state).map(({ id }) => id),
    objections: [...round.heldBack, ...rejectionOf(state, round), ...(isEmpty ? [] : await objectionsTo(run, round))],
    threshold: buildPlanOf(state).threshold,
    stopsByItself: isFromPlan(state),
  });
  const beside = currentChecks(state).some(({ isFresh }) => !isFresh) ? findOwnCode(run) : [];
  if (beside.length > 0)
    run.note(
      `The checks ran beside your uncommitted ${listSome(beside)}. With a "setup" command they run on the work alone.`,
    );
  run.emit({ type: 'ruled', ruling, question: questionAfter(state, ruling) });
}

function rejectionOf(state: RunState, { rejection }: BuildRound): Objection[] {
  if (!rejection || rejection.tree !== state.frozen?.tree) return [];
  const { output } = rejection;
  return [
    { kind: 'hook', subject: 'the pre-commit hook refuses it', text: 'The pre-commit hook refuses the work.', output },
  ];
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
      ({ run: command, cwd, status, ...rest }): Objection => ({
        kind: 'check',
        subject: `the check \`${command}\``,
        check: checkKey({ run: command, cwd }),
        output: outputForAgents(rest),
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
  const summary = summaryForOwner(state, unit, ruling);
  // Work that the hook refuses is in no commit, and nobody has reviewed it.
  const choices = ruling.objections.some(({ kind }) => kind === 'hook')
    ? (['continue', 'abandon'] as const)
    : undefined;
  return { kind: 'verdict', text, summary, choices: choices && [...choices], recommended: 'continue', why };
}
