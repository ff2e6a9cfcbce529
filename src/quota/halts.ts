import { type CallRecord, isPaid, tokensOf } from '../model/call.ts';
import type { Halt } from '../model/outcome.ts';
import type { Allowance } from '../model/plan.ts';
import { describeDuration, describeTime, type Room } from '../model/quota.ts';
import { count, thousands } from '../model/text.ts';

/** A budget is looked at before each call. One that is going on has been paid for, so it is never cut short. */
export function budgetHalt(allowance: Allowance, ledger: readonly CallRecord[], seconds: number): Halt | undefined {
  const { maxCalls = Number.POSITIVE_INFINITY, maxTokens, maxMinutes } = allowance;
  const calls = ledger.filter(isPaid).length;
  const tokens = ledger.reduce((sum, call) => sum + (tokensOf(call) ?? 0), 0);
  const spent: { what: string; raise: string }[] = [];
  if (calls >= maxCalls)
    spent.push({
      what: `made ${count(calls, 'model call')}, which is all that its budget (--max-calls) allows`,
      raise: `--max-calls ${calls + 5}`,
    });
  if (maxTokens !== undefined && tokens >= maxTokens)
    spent.push({
      what: `used ${thousands(tokens)} tokens, and its budget (--max-tokens) is ${thousands(maxTokens)}`,
      raise: `--max-tokens ${Math.ceil((tokens * 2 + 1) / 1000) * 1000}`,
    });
  if (maxMinutes !== undefined && seconds >= maxMinutes * 60)
    spent.push({
      what: `taken ${describeDuration(seconds * 1000)}, and its budget (--max-minutes) is ${maxMinutes}`,
      raise: `--max-minutes ${Math.ceil(seconds / 30) + 1}`,
    });
  if (spent.length === 0) return undefined;
  return {
    kind: 'budget',
    message: spent.map(({ what }) => `The run has ${what}.`).join(' '),
    suggestion: `Go on with a higher budget: \`lapping resume ${spent.map(({ raise }) => raise).join(' ')}\`.`,
  };
}

type Limit = Pick<Room, 'reason' | 'resetsAt' | 'isReserved'>;

export function limitHalt(
  { name, label }: { name: string; label: string },
  { reason, resetsAt, isReserved }: Limit,
  skippableStage?: string,
): Halt {
  const cause = `${label} is at ${isReserved ? 'your reserve' : 'a usage limit'}: ${reason}`;
  const waysOn = [
    resetsAt
      ? 'Sleep until then and go on with `lapping resume --wait`'
      : 'Run `lapping resume` once the limit has reset',
    ...(isReserved ? ['spend the reserve with `lapping resume --reserve 0`'] : []),
    ...(skippableStage ? [`go on without it with \`lapping resume --skip ${skippableStage}\``] : []),
  ];
  return {
    kind: 'limit',
    agent: name,
    message: resetsAt ? `${cause.replace(/\.$/, '')}. It resets at ${describeTime(resetsAt)}.` : cause,
    suggestion: `${waysOn.join(', or ')}.`,
    resetsAt: resetsAt ? new Date(resetsAt).toISOString() : undefined,
  };
}

/** Where any one of several agents will do, the wait is for the first. */
export function firstToReset(limits: readonly Halt[]): Halt | undefined {
  const timeOf = ({ resetsAt }: Halt): number => (resetsAt ? Date.parse(resetsAt) : Number.MAX_SAFE_INTEGER);
  return limits.toSorted((first, second) => timeOf(first) - timeOf(second))[0];
}
