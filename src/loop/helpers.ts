import type { Parsed } from '../agents/answers.ts';
import type { Helper } from '../model/call.ts';
import { type Finding, type Move, raiserOf } from '../model/finding.ts';
import type { Halt } from '../model/outcome.ts';
import { isVendor, RULES_STAGE, reviewersOf } from '../model/plan.ts';
import { lastRound, type RunState } from '../model/state.ts';
import { listSome } from '../model/text.ts';
import { type Answered, type Consultant, limitHalt, statusOf } from './consult.ts';
import { hasKeptAnswer } from './kept-replies.ts';
import { Halted, type Run } from './run.ts';

const TITLES = { verify: 'verifier', refine: 'verifier', fix: 'fixer' } as const;

/**
 * Who may verify or fix what `raiser` found, best first: the frontier vendor that did not raise it, then the
 * one that did. Only agents among the stages serve, so no code goes to a vendor that the user left out.
 */
function helperCandidates({ plan, stages }: RunState, role: Helper['role'], raiser: string): string[] {
  const configured = role === 'fix' ? plan.fixer : plan.verifier;
  if (configured) return [configured];
  const reviewers = reviewersOf(stages);
  const vendors = reviewers.filter((name) => isVendor(name) && !plan.agents[name]?.command);
  const rank = (name: string): number => (name === 'opencode' ? 2 : name === raiser ? 1 : 0);
  if (vendors.length > 0) return vendors.sort((first, second) => rank(first) - rank(second));
  return raiser === RULES_STAGE ? reviewers : [raiser];
}

export type HelperResult<Value> = { answer: Answered<Value>; helper: Helper } | { failure: string; halt?: Halt };

/** Puts findings to the first helper that is there to answer. When none does, `failure` says why, as in "the fixer failed". */
export async function consultHelper<Value>(
  run: Run,
  consultant: Consultant,
  { step, role, findings }: { step: string; role: Helper['role']; findings: Finding[] },
  parse: (text: string) => Parsed<Value>,
): Promise<HelperResult<Value>> {
  const stage = raiserOf(findings[0]);
  const stageState = run.state.stages.find(({ name }) => name === stage);
  const round = (stageState && lastRound(stageState)?.number) ?? 1;
  const failed = (why: string): string => `the ${TITLES[role]} ${why}`;

  let limit: Halt | undefined;
  const reasons: string[] = [];
  const assignment = { role, findings };
  const candidates = helperCandidates(run.state, role, stage);
  const answered = candidates.filter((agent) => hasKeptAnswer(run, { step, agent, assignment }));
  for (const agent of answered.length > 0 ? answered : candidates) {
    const result = await consultant.consult({ step, agent, stage, round, assignment, parse });
    if (result.kind === 'mutated') return { failure: failed('changed its copy'), halt: result.halt };
    if (result.kind === 'answer') {
      if (result.deniedReads.length > 0)
        return { failure: failed(`was blocked from reading ${listSome(result.deniedReads)}`) };
      if (reasons.length > 0) run.note(`${agent} stood in as ${TITLES[role]} for ${reasons.join('; ')}.`);
      const sameVendor = findings.some((finding) => raiserOf(finding) === agent);
      return { answer: result, helper: { role, agent, model: result.model, sameVendor } };
    }
    reasons.push(`${agent} (${result.reason})`);
    if (result.cause === 'limit') limit ??= limitHalt(run.agent(agent).label, result);
    // Only an absent helper is replaced. One that hung or answered badly has had its turn.
    if (statusOf(result) === 'failed' || result.cause === 'timeout')
      return { failure: failed(`failed: ${reasons.join('; ')}`) };
  }
  if (limit) throw new Halted(limit);
  return { failure: failed(`was unavailable: ${reasons.join('; ')}`) };
}

/** Leaves findings open because their helper failed, for `resume` to try again. */
export function strand(findings: readonly Finding[], role: 'verify' | 'fix', reason: string): Move[] {
  return findings.map(({ id, standing }) => ({
    id,
    standing: {
      ...standing,
      status: 'open',
      reason,
      retryAs: role === 'verify' ? 'new' : 'confirmed',
      helperFailed: true,
    },
  }));
}
