import type { CallRecord, KeptReply, Role } from '../../model/call.ts';
import type { EventOf, RunEvent } from '../../model/event.ts';
import { isUsable, type RunState } from '../../model/state.ts';

// The part of the fold that follows model calls: what each cost, and the replies that wait for their step.

export function callStarted(state: RunState, event: EventOf<'call-started'>): Partial<RunState> {
  const { step, role, agent, stage, round, model, diffBytes } = event;
  return {
    calls: state.calls + 1,
    needsComparing: true,
    ledger: [...state.ledger, { step, role, agent, stage, round, model, diffBytes, outcome: 'started' }],
  };
}

export function callEnded(state: RunState, event: EventOf<'call-ended'>): Partial<RunState> {
  const { step, failure, usage, model, seconds, cacheKeys = [], runSeconds = state.seconds } = event;
  const started = state.ledger.findLast((call) => call.step === step);
  const outcome = failure === undefined ? 'answered' : 'failed';
  return {
    ledger: state.ledger.map(
      (call): CallRecord =>
        call === started ? { ...call, outcome, usage, seconds, model: model ?? call.model } : call,
    ),
    usedCacheKeys: [...state.usedCacheKeys, ...cacheKeys],
    seconds: runSeconds,
  };
}

export function answerReused(state: RunState, event: EventOf<'answer-reused'>): Partial<RunState> {
  const { step, role, agent, stage, round, model, cacheKeys } = event;
  return {
    needsComparing: true,
    ledger: [...state.ledger, { step, role, agent, stage, round, model, outcome: 'cached' }],
    usedCacheKeys: [...state.usedCacheKeys, ...cacheKeys],
  };
}

const ROLE_ENDED_BY: Partial<Record<RunEvent['type'], Role>> = {
  verified: 'verify',
  'fixes-checked': 'refine',
  'fix-measured': 'fix',
  suggested: 'fix',
  'contract-settled': 'contract',
  'message-written': 'message',
  'plan-drafted': 'plan',
  briefed: 'criteria',
  built: 'build',
  probed: 'test',
  graded: 'grade',
  'grade-refused': 'grade',
  'grade-failed': 'grade',
};

/** A reply is kept until the step that asked for it has recorded what it made of it. */
export function repliesAfter(replies: KeptReply[], event: RunEvent): KeptReply[] {
  if (event.type === 'call-ended' || event.type === 'answer-reused')
    return event.reply ? [...replies, event.reply] : replies;
  if (event.type === 'reviewed') {
    // The parts that a broken-off round got through are not paid for again.
    const isWhole = isUsable(event.round) || event.round.status === 'blocked';
    return replies.filter(
      ({ role, stage, kind }) => role !== 'review' || stage !== event.stage || (kind === 'answer' && !isWhole),
    );
  }
  // Whoever resumes after being told of a bad reply wants another.
  if (event.type === 'halted' && event.halt.kind !== 'interrupted' && event.halt.kind !== 'budget')
    return replies.filter(({ kind }) => kind === 'answer' || (kind === 'mutated' && event.halt.kind !== 'mutated'));
  return replies.filter(({ role }) => role !== ROLE_ENDED_BY[event.type]);
}
