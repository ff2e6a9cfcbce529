import type { Parsed } from '../../agents/answer-fields.ts';
import type { Helper } from '../../model/call.ts';
import { type Finding, type Move, raiserOf } from '../../model/finding.ts';
import type { Halt } from '../../model/outcome.ts';
import { isCheap, RULES_STAGE, reviewersOf } from '../../model/plan.ts';
import type { Room } from '../../model/quota.ts';
import { hasPanel, lastRound, type RunState } from '../../model/state.ts';
import { listSome, unique } from '../../model/text.ts';
import { firstToReset, limitHalt } from '../../quota/halts.ts';
import { shortnessOf } from '../../quota/room.ts';
import { Halted, type Run } from '../run.ts';
import type { Consultant } from './consult.ts';
import { hasKeptAnswer } from './kept-replies.ts';
import { type Answered, type Question, statusOf } from './question.ts';

const TITLES = { verify: 'verifier', refine: 'verifier', fix: 'fixer' } as const;

/**
 * Who may verify or fix what `raiser` found, best first: the frontier vendor that did not raise it, then the
 * one that did. Only agents among the stages serve, so no code goes to a vendor that the user left out.
 */
function helperCandidates({ plan, stages }: RunState, role: Helper['role'], raiser: string): string[] {
  const configured = role === 'fix' ? plan.fixer : plan.verifier;
  if (configured) return [configured];
  const reviewers = reviewersOf(stages);
  const vendors = reviewers.filter((name) => Object.hasOwn(plan.tiers, name) && !plan.agents[name]?.command);
  const rank = (name: string): number => (isCheap(plan, name) ? 2 : name === raiser ? 1 : 0);
  if (vendors.length > 0) return vendors.sort((first, second) => rank(first) - rank(second));
  return raiser === RULES_STAGE ? reviewers : [raiser];
}

/** One whose answer is cached goes first, then a frontier vendor with room. The cheap one stays the last resort. */
async function inOrderOfCost(
  run: Run,
  consultant: Consultant,
  candidates: string[],
  questionFor: (agent: string) => Question<unknown>,
): Promise<string[]> {
  if (candidates.length < 2) return candidates;
  const withFirst = (agent: string): string[] => unique([agent, ...candidates]);
  // A panel's batch has several sources, so who is first for it changes as findings are settled.
  for (const agent of hasPanel(run.state) ? candidates : [])
    if (await consultant.findCached(questionFor(agent))) return withFirst(agent);

  const weighed: { agent: string; room: Room }[] = [];
  for (const agent of candidates.filter((name) => !isCheap(run.state.plan, name))) {
    if (await consultant.findCached(questionFor(agent))) return withFirst(agent);
    const room = await consultant.quota.roomOf(run.agent(agent));
    weighed.push({ agent, room });
    if (shortnessOf(room) === 0) break;
  }
  const [usual] = weighed;
  const [best] = weighed.sort((first, second) => shortnessOf(first.room) - shortnessOf(second.room));
  if (!usual || !best || best === usual) return candidates;
  run.note(`Verifying and fixing move from ${usual.agent} to ${best.agent}: for ${usual.agent}, ${usual.room.reason}.`);
  return withFirst(best.agent);
}

/** The cache may know only some of the findings. The rest wait for the next step, which asks about them alone. */
export function coveredBy({ value, isCached }: Answered<{ id: string }[]>, findings: Finding[]): Finding[] {
  const ids = new Set(value.map(({ id }) => id));
  return isCached ? findings.filter(({ id }) => ids.has(id)) : findings;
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

  const limits: Halt[] = [];
  const reasons: string[] = [];
  const assignment = { role, findings };
  const candidates = helperCandidates(run.state, role, stage);
  const answered = candidates.filter((agent) => hasKeptAnswer(run, { step, agent, assignment }));
  const questionFor = (agent: string): Question<Value> => ({ step, agent, stage, round, assignment, parse });
  for (const agent of answered.length > 0 ? answered : await inOrderOfCost(run, consultant, candidates, questionFor)) {
    const result = await consultant.consult(questionFor(agent));
    if (result.kind === 'mutated') return { failure: failed('changed its copy'), halt: result.halt };
    if (result.kind === 'answer') {
      if (result.deniedReads.length > 0)
        return { failure: failed(`was blocked from reading ${listSome(result.deniedReads)}`) };
      if (reasons.length > 0) run.note(`${agent} stood in as ${TITLES[role]} for ${reasons.join('; ')}.`);
      const sameVendor = findings.some((finding) => raiserOf(finding) === agent);
      return { answer: result, helper: { role, agent, model: result.model, sameVendor } };
    }
    reasons.push(`${agent} (${result.reason})`);
    if (result.cause === 'limit') limits.push(limitHalt(run.agent(agent), result));
    // Only an absent helper is replaced. One that hung or answered badly has had its turn.
    if (statusOf(result) === 'failed' || result.cause === 'timeout')
      return { failure: failed(`failed: ${reasons.join('; ')}`) };
  }
  const limit = firstToReset(limits);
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
