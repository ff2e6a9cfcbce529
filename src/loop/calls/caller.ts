import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { type Agent, type AgentRequest, failure, type ModelChoice, type Reply } from '../../agents/agent.ts';
import { isBuildAssignment, protocolFieldsOf } from '../../agents/build-prompts.ts';
import { isFailure } from '../../agents/launch.ts';
import { buildPrompt, forAgent } from '../../agents/prompts.ts';
import { isBuildRole, isEditingRole } from '../../model/call.ts';
import { type Halt, MAX_SHOWN_CHARACTERS } from '../../model/outcome.ts';
import { listSome, unique } from '../../model/text.ts';
import { lstatIfPresent, makePrivateFolder } from '../../process/files.ts';
import { budgetHalt } from '../../quota/halts.ts';
import { maskWithin } from '../../rules/mask.ts';
import type { CachedAnswers } from '../cache/cached-answers.ts';
import { Halted, type Run, secondsSince } from '../run.ts';
import { keepReply } from './kept-replies.ts';
import type { Consultation, Question } from './question.ts';
import type { QuotaWatch } from './quota-watch.ts';
import type { Workshop } from './workshop.ts';

/** Makes one model call: within the budget, between two snapshots of the copy, and on the record. */
export class Caller {
  /** The calls that share the copy: how many are going on, and who has been in it since it was laid out. */
  private visits: { going: number; labels: string[]; stamps?: Map<string, number> } = { going: 0, labels: [] };
  /** Once the copy has been changed, no call that shared it can be believed, and no other is made. */
  private mutation?: Halt;
  private turn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly run: Run,
    private readonly workshop: Workshop,
    private readonly cache: CachedAnswers,
    private readonly quota: QuotaWatch,
  ) {}

  keepToBudget(): void {
    const halt = budgetHalt(this.run.state.plan, this.run.state.ledger, this.run.seconds);
    if (halt) throw new Halted(halt);
  }

  /** Calls run side by side, but the copy is laid out and measured by one at a time. */
  private inTurn<Result>(task: () => Promise<Result>): Promise<Result> {
    const result = this.turn.then(task);
    this.turn = result.catch(() => {});
    return result;
  }

  async ask<Value>(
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
    // Its streams hold its reasoning, which no reviewer may come across.
    if (request.role === 'build' && result.kind === 'answer') rmSync(request.scratch, { recursive: true, force: true });
    this.quota.record(agent, reply);
    const cacheKeys = result.kind === 'answer' ? await this.cache.store(question, model, result) : undefined;
    run.emit({
      type: 'call-ended',
      step,
      reply: keepReply(run, question, model, result),
      failure:
        result.kind === 'mutated' ? 'it changed its copy' : result.kind === 'failure' ? result.reason : undefined,
      usage: reply.usage,
      cacheKeys,
      model: reply.kind === 'answer' ? reply.model : undefined,
      seconds,
      runSeconds: run.seconds,
    });
    if (reply.kind === 'answer' && !reply.usage && run.state.plan.maxTokens !== undefined)
      run.note(`${agent.label} reports no tokens, so --max-tokens does not count its calls.`);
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
    this.keepToBudget();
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

    const buildFields = isBuildAssignment(assignment) ? protocolFieldsOf(assignment) : {};
    const diffBytes = lstatIfPresent(briefing.sincePath ?? briefing.diffPath)?.size;
    run.emit({ type: 'call-started', step, role, agent: agent.name, stage, round, model: model.id, part, diffBytes });
    this.visits.going++;
    this.visits.labels.push(review?.lens ? `${agent.label} (${review.lens})` : agent.label);
    return {
      role,
      round,
      model,
      session,
      axes: buildFields.axes,
      prompt: buildPrompt(workshop.templates, assignment, briefing, { isResumed: session !== undefined, complaint }),
      copy: briefing.copy,
      materials: briefing.directory,
      files: briefing.files,
      protocolInput: {
        role,
        stage: review?.lens ? agent.name : stage,
        round,
        lens: review?.lens,
        contract: run.state.contract?.terms ?? null,
        part,
        files: briefing.files,
        diffPath: briefing.diffPath,
        sinceDiffPath: briefing.sincePath,
        findings: findings.map(forAgent),
        earlierFindings: review?.earlier,
        ...buildFields,
      },
      scratch: makePrivateFolder(join(run.workDirectory, 'calls', `${run.state.calls}-${role}-${agent.name}`)),
      timeoutSeconds: run.state.plan.timeoutSeconds,
    };
  }

  /** Takes the snapshot after a call, and only then reads the reply. */
  private async read<Value>(question: Question<Value>, reply: Reply): Promise<Consultation<Value>> {
    const { run, workshop } = this;
    const { role } = question.assignment;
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
    if (!isEditingRole(role) && changed.length > 0) {
      const alone = isBuildRole(role) ? 'asks it again' : 'goes on to the next stage';
      const wayOn = stamps ? 'asks the finders again that gave no answer' : alone;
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
