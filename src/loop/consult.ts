import { join } from 'node:path';
import {
  type Agent,
  type AgentRequest,
  type Answer,
  type Failure,
  type FailureCause,
  failure,
  type ModelChoice,
  type Reply,
} from '../agents/agent.ts';
import type { Parsed } from '../agents/answers.ts';
import { isFailure } from '../agents/launch.ts';
import { type Assignment, buildPrompt, forAgent } from '../agents/prompts.ts';
import type { CopyEdits } from '../git/copy.ts';
import { isOptionalRole } from '../model/call.ts';
import { type Halt, MAX_SHOWN_CHARACTERS } from '../model/outcome.ts';
import { count, listSome, unique } from '../model/text.ts';
import { makePrivateFolder } from '../process/files.ts';
import { maskWithin } from '../rules/mask.ts';
import { keepReply, keptReplies } from './kept-replies.ts';
import { Halted, type Run, secondsSince } from './run.ts';
import { Workshop } from './workshop.ts';

const RETRIED: FailureCause[] = ['malformed', 'crashed', 'transient'];
const ABOUT_THE_MODEL: FailureCause[] = ['unknown-model', 'limit'];
const FAILED: FailureCause[] = ['malformed', 'crashed', 'flooded', 'unsafe'];

export interface Question<Value> {
  step: string;
  agent: string;
  stage: string;
  round: number;
  assignment: Assignment;
  parse(text: string): Parsed<Value>;
  /** After round 1 a stage keeps its model. */
  model?: ModelChoice;
  session?: string;
}

export interface Answered<Value> extends Omit<Answer, 'text' | 'notes' | 'usage'> {
  value: Value;
  edits: CopyEdits;
  /** What a fixer wrote, by blob. */
  contents: ReadonlyMap<string, Buffer>;
}

export type Consultation<Value> = { choice?: ModelChoice } & (
  | Answered<Value>
  | Failure
  | { kind: 'mutated'; halt: Halt }
);

/** `failed` looks like an answer and is not; with `unavailable` the provider gave nothing. */
export function statusOf({ cause }: Failure): 'failed' | 'unavailable' {
  return FAILED.includes(cause) ? 'failed' : 'unavailable';
}

/** The one way in which a run calls a model: with the budget, both snapshots of the copy, one retry and the fall to a lower tier. */
export class Consultant {
  readonly workshop: Workshop;
  /** Models that have turned this process away, as "agent model". */
  private readonly refusing = new Set<string>();
  private readonly started = new Set<Agent>();
  /** The calls that share the copy: how many are going on, and who has been in it since it was laid out. */
  private visits: { going: number; labels: string[]; stamps?: Map<string, number> } = { going: 0, labels: [] };
  /** Once the copy has been changed, no call that shared it can be believed, and no other is made. */
  private mutation?: Halt;
  private turn: Promise<unknown> = Promise.resolve();

  constructor(private readonly run: Run) {
    this.workshop = new Workshop(run);
  }

  get isOverBudget(): boolean {
    return this.run.state.calls >= (this.run.state.plan.maxCalls ?? Number.POSITIVE_INFINITY);
  }

  async consult<Value>(question: Question<Value>): Promise<Consultation<Value>> {
    const kept = keptReplies(this.run, question);
    const last = kept.at(-1);
    const isRetryDue = last?.kind === 'failure' && kept.length === 1 && !isOptionalRole(question.assignment.role);
    if (last && !isRetryDue) return last;

    const agent = this.run.agent(question.agent);
    if (!this.started.has(agent)) this.run.emit({ type: 'agent-starting', agent: agent.name });
    this.started.add(agent);
    const models = await agent.models(question.assignment.role);
    if (isFailure(models)) return maskWithin(models);
    if (isRetryDue && last.choice)
      return { ...(await this.ask(agent, last.choice, question, question.session, last.reason)), choice: last.choice };
    const willing = models.filter(({ id }) => !this.refusing.has(`${agent.name} ${id}`));
    const choices = question.model ? [question.model] : willing.length > 0 ? willing : models;

    let limit: Consultation<Value> | undefined;
    for (const [index, choice] of choices.entries()) {
      const result = { ...(await this.askWithRetry(agent, choice, question)), choice };
      if (result.kind !== 'failure' || !isWorthAnotherModel(agent, result)) return result;
      this.refusing.add(`${agent.name} ${choice.id}`);
      const following = choices[index + 1];
      // A usage limit gets one try a tier down. If that fails too, it is the limit that the user has to wait out.
      if (limit || !following) return limit ?? result;
      if (result.cause === 'limit') limit = result;
      this.run.note(`${agent.label}: ${choice.id} gave no answer (${result.reason}), so ${following.id} was asked.`);
    }
    return failure('not-ready', `${agent.label} offers no model`);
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
    return this.ask(agent, choice, question, session, result.cause === 'malformed' ? result.reason : undefined);
  }

  /** Calls run side by side, but the copy is laid out and measured by one at a time. */
  private inTurn<Result>(task: () => Promise<Result>): Promise<Result> {
    const result = this.turn.then(task);
    this.turn = result.catch(() => {});
    return result;
  }

  private async ask<Value>(
    agent: Agent,
    model: ModelChoice,
    question: Question<Value>,
    session?: string,
    complaint?: string,
  ): Promise<Consultation<Value>> {
    const { run } = this;
    const { step } = question;
    const request = await this.inTurn(
      async () => this.mutation ?? this.begin(agent, model, question, session, complaint),
    );
    if ('kind' in request) return { kind: 'mutated', halt: request };
    const startedAt = performance.now();
    const reply = await agent.call(request);
    const seconds = secondsSince(startedAt);
    const result = await this.inTurn(() => this.read(question, reply).finally(() => this.visits.going--));
    run.emit({
      type: 'call-ended',
      step,
      reply: keepReply(run, question, model, result),
      failure:
        result.kind === 'mutated' ? 'it changed its copy' : result.kind === 'failure' ? result.reason : undefined,
      usage: reply.kind === 'answer' ? reply.usage : undefined,
      ...{ model: reply.kind === 'answer' ? reply.model : undefined, seconds, runSeconds: run.seconds },
    });
    if (reply.kind === 'answer' && result.kind !== 'mutated')
      for (const note of await maskWithin(reply.notes)) run.note(`${agent.label} ${note}.`);
    return result;
  }

  /** Takes the snapshot before a call, and counts the call against the budget. */
  private async begin(
    agent: Agent,
    model: ModelChoice,
    { step, stage, round, assignment }: Question<unknown>,
    session?: string,
    complaint?: string,
  ): Promise<AgentRequest> {
    const { run, workshop } = this;
    const { role } = assignment;
    if (this.isOverBudget) throw new Halted(budgetHalt(run.state.calls));
    const review = assignment.role === 'review' ? assignment : undefined;
    if (this.visits.going === 0) {
      await workshop.prepare();
      // An edit that is taken back harms no one who is alone in the copy. Another finder may have read it.
      this.visits = { going: 0, labels: [], stamps: review?.lens && workshop.copy.stamps() };
    }
    const part = review?.part && { number: review.part.number, of: review.part.of };
    const briefing = await workshop.brief(review);
    const findings = review
      ? [...review.settled, ...review.fixed]
      : 'findings' in assignment
        ? assignment.findings
        : [];

    run.emit({ type: 'call-started', step, role, agent: agent.name, stage, round, model: model.id, part });
    this.visits.going++;
    this.visits.labels.push(review?.lens ? `${agent.label} (${review.lens})` : agent.label);
    return {
      ...{ role, round, model, session },
      prompt: buildPrompt(workshop.templates, assignment, briefing, { isResumed: session !== undefined, complaint }),
      copy: briefing.copy,
      materials: briefing.directory,
      files: briefing.files,
      protocolInput: {
        ...{ role, stage: review?.lens ? agent.name : stage, round, lens: review?.lens },
        contract: run.state.contract?.terms ?? null,
        part,
        files: briefing.files,
        diffPath: briefing.diffPath,
        sinceDiffPath: briefing.sincePath,
        findings: findings.map(forAgent),
      },
      scratch: makePrivateFolder(join(run.workDirectory, 'calls', `${run.state.calls}-${role}-${agent.name}`)),
      timeoutSeconds: run.state.plan.timeoutSeconds,
    };
  }

  /** Takes the snapshot after a call, and only then reads the reply. */
  private async read<Value>(question: Question<Value>, reply: Reply): Promise<Consultation<Value>> {
    const { run, workshop } = this;
    if (this.mutation) return { kind: 'mutated', halt: this.mutation };
    const { materialsChanged, ...edits } = await workshop.inspect();
    // Ctrl-C reaches git too, and a copy that could not be measured for that reason has not been tampered with.
    if (!edits.isMeasured) run.host.signal.throwIfAborted();
    const { stamps, labels } = this.visits;
    const changed = unique([
      ...edits.changes.map(({ path }) => path),
      ...(stamps && edits.isMeasured ? workshop.copy.touchedSince(stamps) : []),
      ...edits.oddities,
      ...materialsChanged.map((name) => `../materials/${name}`),
    ]);
    if (question.assignment.role !== 'fix' && changed.length > 0) {
      const wayOn = stamps ? 'asks the finders again that gave no answer' : 'goes on to the next stage';
      this.mutation = await maskWithin(mutationHalt(unique(labels), changed, await workshop.copy.patch(edits), wayOn));
      return { kind: 'mutated', halt: this.mutation };
    }
    if (isFailure(reply)) return maskWithin(reply);
    const parsed = await maskWithin(question.parse(reply.text));
    if ('malformed' in parsed) return failure('malformed', `the answer is malformed: ${parsed.malformed}`);
    const { model, session } = reply;
    const deniedReads = await maskWithin(reply.deniedReads);
    const contents = await workshop.readWritten(edits);
    return { kind: 'answer', value: parsed.value, model, session, deniedReads, edits, contents };
  }
}

function isWorthAnotherModel(agent: Agent, { cause }: Failure): boolean {
  return (
    ABOUT_THE_MODEL.includes(cause) ||
    (agent.hasSeveralProviders === true && ['signed-out', 'transient', 'crashed'].includes(cause))
  );
}

function budgetHalt(calls: number): Halt {
  return {
    kind: 'budget',
    message: `The run has made ${count(calls, 'model call')}, which is all that --max-calls allows.`,
    suggestion: `Go on with a higher budget: \`lapping resume --max-calls ${calls + 5}\`.`,
  };
}

function mutationHalt(suspects: string[], changed: string[], patch: string, wayOn: string): Halt {
  const message =
    suspects.length > 1
      ? `${suspects.join(', ')} were only to read, but one changed the copy that they share: ${listSome(changed)}. Every answer since was dropped unread.`
      : `${suspects.join()} was only to read, but changed its copy: ${listSome(changed)}. Its answer was dropped unread.`;
  return {
    kind: 'mutated',
    message,
    suggestion: `Nothing from the copy reached your tree. \`lapping resume\` ${wayOn}.`,
    detail: patch.slice(0, MAX_SHOWN_CHARACTERS) || undefined,
  };
}

export function limitHalt(label: string, { reason }: Failure, skippableStage?: string): Halt {
  const skip = skippableStage ? `, or go on without it with \`lapping resume --skip ${skippableStage}\`` : '';
  return {
    kind: 'limit',
    message: `${label} is at a usage limit: ${reason}`,
    suggestion: `Run \`lapping resume\` once the limit has reset${skip}.`,
  };
}
