import { type CallRecord, isPaid } from '../model/call.ts';
import type { Report } from '../model/report.ts';
import { count, thousands } from '../model/text.ts';

type Spending = Pick<Report, 'calls' | 'cachedAnswers' | 'tokens'>;

export function reportSpending(ledger: readonly CallRecord[]): Spending {
  const paid = ledger.filter(isPaid);
  const known = paid.flatMap(({ usage }) => usage ?? []);
  const cached = known.flatMap(({ cachedInputTokens }) => cachedInputTokens ?? []);
  const tokens = {
    cachedInput: cached.length > 0 ? cached.reduce((sum, each) => sum + each) : null,
    input: known.reduce((sum, { inputTokens }) => sum + inputTokens, 0),
    output: known.reduce((sum, { outputTokens }) => sum + outputTokens, 0),
    callsWithout: paid.length - known.length,
  };
  return { calls: paid.length, cachedAnswers: ledger.length - paid.length, tokens: known.length > 0 ? tokens : null };
}

export function describeSpending({ calls, cachedAnswers, tokens }: Spending): string[] {
  if (calls + cachedAnswers === 0) return [];
  const used = tokens
    ? `, ${tokens.callsWithout > 0 ? 'at least ' : ''}${thousands(tokens.input + tokens.output)} tokens`
    : '';
  const cached = cachedAnswers > 0 ? `; ${count(cachedAnswers, 'answer')} from the cache (--no-cache asks again)` : '';
  return [`${count(calls, 'model call')}${used}${cached}`];
}
