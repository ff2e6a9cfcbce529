import type { Parsed } from '../agents/answers.ts';
import type { Halt, Helper } from '../model/event.ts';
import type { Finding, Move } from '../model/finding.ts';
import { raiserOf } from '../model/finding.ts';
import { isVendor } from '../model/plan.ts';
import { lastRound, type RunState } from '../model/state.ts';
import { listSome } from '../model/text.ts';
import { type Answered, type Consultant, limitHalt, statusOf } from './consult.ts';
import { hasKeptAnswer } from './kept-replies.ts';
import { Halted, type Run } from './run.ts';

const TITLES = { verify: 'verifier', fix: 'fixer' } as const;

/**
 * Who may verify or fix what `raiser` found, best first: the frontier vendor that did not raise it, then the
 * one that did. Only agents among the stages serve, so no code goes to a vendor that the user left out.
 */
function helperCandidates({ plan, stages }: RunState, role: Helper['role'], raiser: string): string[] {
  const configured = role === 'verify' ? plan.verifier : plan.fixer;
  if (configured) return [configured];
  const vendors = stages
    .filter(({ name, skipped }) => !skipped && isVendor(name) && !plan.agents[name]?.command)
    .map(({ name }) => name);
  const rank = (name: string): number => (name === 'opencode' ? 2 : name === raiser ? 1 : 0);
  return vendors.length > 0 ? vendors.sort((first, second) => rank(first) - rank(second)) : [raiser];
}

export type HelperResult<Value> = { answer: Answered<Value>; helper: Helper } | { moves: Move[]; halt?: Halt };

/** Puts findings to the first helper that is there to answer. When none does, `moves` leaves them open. */
export async function consultHelper<Value>(
  run: Run,
  consultant: Consultant,
  { step, role, findings }: { step: string; role: Helper['role']; findings: Finding[] },
  parse: (text: string) => Parsed<Value>,
): Promise<HelperResult<Value>> {
  const stage = raiserOf(findings[0]);
  const stageState = run.state.stages.find(({ name }) => name === stage);
  const round = (stageState && lastRound(stageState)?.number) ?? 1;
  const stranded = (why: string): Move[] => strand(findings, role, why);

  let limit: Halt | undefined;
  const reasons: string[] = [];
  const assignment = { role, findings };
  const candidates = helperCandidates(run.state, role, stage);
  const answered = candidates.filter((agent) => hasKeptAnswer(run, { step, agent, assignment }));
  for (const agent of answered.length > 0 ? answered : candidates) {
    const result = await consultant.consult({ step, agent, stage, round, assignment, parse });
    if (result.kind === 'mutated') return { moves: stranded('changed its copy'), halt: result.halt };
    if (result.kind === 'answer') {
      if (result.deniedReads.length > 0)
        return { moves: stranded(`was blocked from reading ${listSome(result.deniedReads)}`) };
      if (reasons.length > 0) run.note(`${agent} stood in as ${TITLES[role]} for ${reasons.join('; ')}.`);
      return { answer: result, helper: { role, agent, model: result.model, sameVendor: agent === stage } };
    }
    reasons.push(`${agent} (${result.reason})`);
    if (result.cause === 'limit') limit ??= limitHalt(run.agent(agent).label, result);
    // Only an absent helper is replaced. One that hung or answered badly has had its turn.
    if (statusOf(result) === 'failed' || result.cause === 'timeout')
      return { moves: stranded(`failed: ${reasons.join('; ')}`) };
  }
  if (limit) throw new Halted(limit);
  return { moves: stranded(`was unavailable: ${reasons.join('; ')}`) };
}

export function strand(findings: readonly Finding[], role: Helper['role'], why: string): Move[] {
  return findings.map(({ id, standing }) => ({
    id,
    standing: {
      ...standing,
      status: 'open',
      reason: `the ${TITLES[role]} ${why}`,
      retryAs: role === 'verify' ? 'new' : 'confirmed',
      helperFailed: true,
    },
  }));
}
