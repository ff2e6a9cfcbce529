import { join } from 'node:path';
import { type Agent, type Failure, type FailureCause, failure, type ModelChoice } from '../../agents/agent.ts';
import { findObstruction } from '../../agents/health/reach.ts';
import { isFailure } from '../../agents/launch.ts';
import { VENDORS } from '../../agents/registry.ts';
import { Templates } from '../../agents/templates.ts';
import { isJudgingRole, isOptionalRole, type Role } from '../../model/call.ts';
import { errorCode } from '../../model/error.ts';
import { describeTime, type Room } from '../../model/quota.ts';
import { findVendor } from '../../model/vendor.ts';
import { shortnessOf } from '../../quota/room.ts';
import { maskWithin } from '../../rules/mask.ts';
import { CachedAnswers, type Hit } from '../cache/cached-answers.ts';
import type { Run } from '../run.ts';
import { Caller } from './caller.ts';
import { keepReply, keptReplies } from './kept-replies.ts';
import { warnOfLargeSpend } from './large-spend.ts';
import type { Consultation, Question } from './question.ts';
import { QuotaWatch } from './quota-watch.ts';
import { Workshop } from './workshop.ts';

const RETRIED: FailureCause[] = ['malformed', 'crashed', 'transient'];
const ABOUT_THE_MODEL: FailureCause[] = ['unknown-model', 'limit'];

/** The models that a question would go to now, in order. */
export interface Lineup {
  choices: ModelChoice[];
  room: Room;
  /** The model that a tight window has moved to the end. */
  dropped?: ModelChoice;
}

/**
 * The one way in which a run gets an answer. It takes a journalled reply, else a cached one, and only then pays:
 * on the tier that the quota allows, with one retry and the fall to a lower tier.
 */
export class Consultant {
  readonly workshop: Workshop;
  /** The builder's own, so that no reviewer works in a folder where it has been. */
  readonly builderWorkshop: Workshop;
  readonly cache: CachedAnswers;
  readonly quota: QuotaWatch;
  private readonly caller: Caller;
  private readonly builderCaller: Caller;
  /** Models that have turned this process away, as "agent model". */
  private readonly refusing = new Set<string>();
  private readonly started = new Set<Agent>();

  constructor(private readonly run: Run) {
    const templates = new Templates(run.state.plan.promptOverrides);
    this.workshop = new Workshop(run, run.workDirectory, templates);
    this.builderWorkshop = new Workshop(run, join(run.workDirectory, 'builder'), templates);
    this.cache = new CachedAnswers(run, templates);
    this.quota = new QuotaWatch(run);
    this.caller = new Caller(run, this.workshop, this.cache, this.quota);
    this.builderCaller = new Caller(run, this.builderWorkshop, this.cache, this.quota);
  }

  async consult<Value>(question: Question<Value>): Promise<Consultation<Value>> {
    const { role } = question.assignment;
    const kept = keptReplies(this.run, question);
    const last = kept.at(-1);
    const isRetryDue = last?.kind === 'failure' && kept.length === 1 && !isOptionalRole(role);
    if (last && !isRetryDue) return last;
    const hit = await this.findCached(question);
    if (hit) return this.reuse(question, hit);

    const agent = this.run.agent(question.agent);
    const lineup = await this.lineUp(agent, role, isRetryDue ? last.choice : question.model);
    // A CLI that is shut in fails in ways of its own, which hide the cause.
    if (isFailure(lineup)) return maskWithin((await this.obstruction(agent, question.model)) ?? lineup);
    const { choices, room, dropped } = lineup;
    const [first] = choices;
    if (!first) return failure('not-ready', `${agent.label} offers no model`);
    if (room.level === 'out') return noRoom(room);
    this.caller.keepToBudget();
    const obstruction = await this.obstruction(agent, first);
    if (obstruction) return obstruction;
    if (isRetryDue)
      return { ...(await this.ask(agent, first, question, question.session, last.reason)), choice: first };
    if (dropped) this.run.note(describeDrop(agent, dropped, first, room));
    if (role === 'contract' || (role === 'review' && !forModel(question, first).look)) await warnOfLargeSpend(this.run);
    const models = await this.modelsOf(agent, role);
    if (question.assignment.role === 'review' && !isFailure(models))
      await this.cache.dropReviews(
        agent.name,
        question.assignment,
        dropped || !this.cache.shelf.isRead ? models : [first],
      );
    return this.askDownTheTiers(agent, lineup, question);
  }

  /** An answer from the top tier is taken whatever the quota, and a lower tier's only when that tier would be asked. */
  async findCached<Value>(question: Question<Value>): Promise<Hit<Value> | undefined> {
    if (!this.cache.shelf.isRead) return undefined;
    const agent = this.run.agent(question.agent);
    const { role } = question.assignment;
    const models = await this.modelsOf(agent, role);
    const [top, below] = question.model ? [question.model] : isFailure(models) ? [] : models;
    const best = top && (await this.cache.find(question, top));
    const lower = !best && below && (await this.cache.find(question, below));
    if (!top || !lower) return best;
    const lineup = await this.lineUp(agent, role);
    if (isFailure(lineup) || (lineup.choices[0]?.id !== below.id && lineup.room.level !== 'out')) return undefined;
    const { room } = lineup;
    if (!isJudgingRole(role) || shortnessOf(room) === 0) return lower;
    return { ...lower, choice: lowered(below, room), note: describeDrop(agent, top, below, room) };
  }

  /** The tier rule is for round 1 of a review. Every other role is a tier below the flagship already. */
  async lineUp(agent: Agent, role: Role, pinned?: ModelChoice): Promise<Lineup | Failure> {
    const [models, room] = await Promise.all([this.modelsOf(agent, role), this.quota.roomOf(agent)]);
    if (isFailure(models)) return models;
    if (pinned) return { choices: [{ ...models.find(({ id }) => id === pinned.id), ...pinned }], room };
    const willing = models.filter(({ id }) => !this.refusing.has(`${agent.name} ${id}`));
    const choices = willing.length > 0 ? willing : models;
    const [top, , ...rest] = choices;
    const below = isJudgingRole(role) ? tierBelow(choices, room) : undefined;
    if (!top || !below) return { choices, room };
    // The account may lack the lower model, and the drop must not cost the review.
    return { choices: [below, top, ...rest], room, dropped: top };
  }

  private modelsOf(agent: Agent, role: Role): Promise<ModelChoice[] | Failure> {
    if (!this.started.has(agent)) this.run.emit({ type: 'agent-starting', agent: agent.name });
    this.started.add(agent);
    return agent.models(role).catch(async (error: unknown) => {
      const obstruction = errorCode(error) && (await this.obstruction(agent));
      if (!obstruction || this.run.host.signal.aborted) throw error;
      return obstruction;
    });
  }

  private obstruction({ name }: Agent, model?: ModelChoice): Promise<Failure | undefined> {
    const vendor = this.run.state.plan.agents[name]?.command ? undefined : findVendor(VENDORS, name);
    return findObstruction(vendor, this.run.setupOf(name), model?.id);
  }

  private reuse<Value>(question: Question<Value>, { answer, choice, keys, note }: Hit<Value>): Consultation<Value> {
    if (note) this.run.note(note);
    const { step, agent, stage, round, assignment } = question;
    this.run.emit({
      type: 'answer-reused',
      step,
      role: assignment.role,
      agent,
      stage,
      round,
      model: answer.model,
      reply: keepReply(this.run, question, choice, answer),
      cacheKeys: keys,
    });
    return { ...answer, choice };
  }

  private async askDownTheTiers<Value>(
    agent: Agent,
    { choices, dropped }: Lineup,
    question: Question<Value>,
  ): Promise<Consultation<Value>> {
    let limit: Consultation<Value> | undefined;
    for (const [index, choice] of choices.entries()) {
      const hit = index > 0 ? await this.cache.find(question, choice) : undefined;
      if (hit) return this.reuse(question, hit);
      const result = { ...(await this.askWithRetry(agent, choice, question)), choice };
      if (result.kind !== 'failure' || !isWorthAnotherModel(agent, result)) return result;
      this.refusing.add(`${agent.name} ${choice.id}`);
      const after = choices[index + 1];
      const following = after && !(await this.obstruction(agent, after)) ? after : undefined;
      // A usage limit gets one try a tier down. If that fails too, it is the limit that the user has to wait out.
      // Not where the vendor, asked just now, shows that the whole account is out.
      const isLimitFinal =
        result.cause === 'limit' &&
        (following === dropped || (agent.readWindows && (await this.quota.roomOf(agent)).level === 'out'));
      if (limit || !following || isLimitFinal) return limit ?? result;
      if (result.cause === 'limit') limit = result;
      this.run.note(`${agent.label}: ${choice.id} gave no answer (${result.reason}), so ${following.id} was asked.`);
    }
    throw new Error('A question was put to no model.');
  }

  private async askWithRetry<Value>(
    agent: Agent,
    choice: ModelChoice,
    question: Question<Value>,
  ): Promise<Consultation<Value>> {
    let { session } = question;
    let result = await this.ask(agent, choice, question, session);
    if (result.kind === 'failure' && result.cause === 'lost-session') {
      this.run.note(`${agent.label}'s earlier conversation is gone, so round ${question.round} started afresh.`);
      session = undefined;
      result = await this.ask(agent, choice, question, session);
    }
    const isOptional = isOptionalRole(question.assignment.role);
    if (result.kind !== 'failure' || !RETRIED.includes(result.cause) || isOptional) return result;
    const room = await this.quota.roomOf(agent);
    if (room.level === 'out') return noRoom(room);
    return this.ask(agent, choice, question, session, result.cause === 'malformed' ? result.reason : undefined);
  }

  private async ask<Value>(
    agent: Agent,
    choice: ModelChoice,
    general: Question<Value>,
    session?: string,
    complaint?: string,
  ): Promise<Consultation<Value>> {
    const question = forModel(general, choice);
    if (question.look)
      this.run.note(
        `${agent.label} read this change in run ${question.look.run}, so it was pointed at what is new, with the whole at hand.`,
      );
    const caller = question.assignment.role === 'build' ? this.builderCaller : this.caller;
    const result = await caller.ask(agent, choice, question, session, complaint);
    if (result.kind !== 'failure' || result.cause !== 'limit') return result;
    // The windows know the reset to the second, where a message may give only the minute.
    const room = await this.quota.roomOf(agent);
    return room.level === 'out' && !room.isReserved
      ? { ...result, resetsAt: room.resetsAt ?? result.resetsAt }
      : result;
  }
}

function noRoom({ reason, resetsAt, isReserved }: Room): Failure {
  return { ...failure('limit', reason), resetsAt, isReserved };
}

/** The model that reviews in the flagship's place, when the window is tight. */
export function tierBelow([top, below]: readonly ModelChoice[], room: Room): ModelChoice | undefined {
  return room.level === 'tight' && top?.tier === 0 && below?.tier !== undefined ? lowered(below, room) : undefined;
}

function lowered(choice: ModelChoice, room: Room): ModelChoice {
  return { ...choice, source: `${choice.source}; a tier down, as ${room.reason}` };
}

function describeDrop({ label }: Agent, from: ModelChoice, to: ModelChoice, { reason, resetsAt }: Room): string {
  return `${label} drops a tier, from ${from.id} to ${to.id}: ${reason}${resetsAt ? ` until ${describeTime(resetsAt)}` : ''}.`;
}

function forModel<Value>(question: Question<Value>, { id }: ModelChoice): Question<Value> {
  const { look, assignment } = question;
  if (!look || assignment.role !== 'review' || look.modelId !== id) return { ...question, look: undefined };
  return { ...question, assignment: { ...assignment, lastSeenTree: look.tree, earlier: look.findings } };
}

function isWorthAnotherModel(agent: Agent, { cause }: Failure): boolean {
  return (
    ABOUT_THE_MODEL.includes(cause) ||
    (agent.hasSeveralProviders === true && ['signed-out', 'transient', 'crashed'].includes(cause))
  );
}
