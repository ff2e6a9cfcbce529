import { deflateSync, inflateSync } from 'node:zlib';
import { z } from 'zod';
import { failure, type ModelChoice } from '../../agents/agent.ts';
import { forAgent } from '../../agents/prompts.ts';
import type { KeptReply } from '../../model/call.ts';
import { parseJson } from '../../model/json.ts';
import { haltSchema } from '../../model/outcome.ts';
import { sha256 } from '../../model/text.ts';
import { editsSchema, fromStoredText, toStoredText } from '../cache/stored-answer.ts';
import type { Run } from '../run.ts';
import type { Consultation, Question } from './question.ts';

// What an agent replied is stored before anything is made of it, so that no crash has it paid for twice.

const choiceSchema = z.object({ id: z.string().optional(), source: z.string() });

const storedSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('malformed'), choice: choiceSchema, reason: z.string() }),
  z.object({ kind: z.literal('mutated'), choice: choiceSchema, halt: haltSchema }),
  z.object({
    kind: z.literal('answer'),
    choice: choiceSchema,
    text: z.string(),
    model: z.string().optional(),
    session: z.string().optional(),
    /** The hash of its path. A conversation can be resumed only from there. */
    workDirectory: z.string(),
    deniedReads: z.array(z.string()),
    edits: editsSchema,
    isCached: z.boolean().optional(),
    /** For each blob that a fixer wrote, the hash under which it is stored, deflated. */
    written: z.record(z.string(), z.string()),
  }),
]);
type Stored = z.infer<typeof storedSchema>;

type Asked = Pick<Question<unknown>, 'step' | 'agent' | 'assignment'>;

function hashOfQuestion(run: Run, { step, agent, assignment }: Asked): string {
  const findings = 'findings' in assignment ? assignment.findings.map(forAgent) : [];
  return sha256(JSON.stringify([step, agent, run.frozen.tree, findings]));
}

export function hasKeptAnswer(run: Run, question: Asked): boolean {
  const key = hashOfQuestion(run, question);
  return run.state.replies.some((reply) => reply.question === key && reply.kind === 'answer');
}

/** Undefined for a call that gave nothing, which is worth making again. */
export function keepReply<Value>(
  run: Run,
  question: Question<Value>,
  choice: ModelChoice,
  reply: Consultation<Value>,
): KeptReply | undefined {
  const { role } = question.assignment;
  const keep = (stored: Stored): KeptReply => ({
    question: hashOfQuestion(run, question),
    role,
    stage: question.stage,
    kind: stored.kind,
    stored: run.journal.save(JSON.stringify(stored)),
  });
  if (reply.kind === 'mutated') return keep({ kind: 'mutated', choice, halt: reply.halt });
  if (reply.kind === 'failure')
    return reply.cause === 'malformed' ? keep({ kind: 'malformed', choice, reason: reply.reason }) : undefined;
  const { value, model, session, deniedReads, edits, contents, isCached } = reply;
  const files = [...contents].map(([id, content]) => [id, run.journal.save(deflateSync(content))]);
  return keep({
    kind: 'answer',
    choice,
    model,
    session,
    deniedReads,
    edits,
    workDirectory: sha256(run.workDirectory),
    text: toStoredText(run, role, value),
    isCached,
    written: Object.fromEntries(files),
  });
}

/** What this very question has been answered with already, oldest first. */
export function keptReplies<Value>(run: Run, question: Question<Value>): Consultation<Value>[] {
  const key = hashOfQuestion(run, question);
  return run.state.replies
    .filter((reply) => reply.question === key)
    .flatMap((reply) => parseJson(run.journal.load(reply.stored).toString('utf8'), storedSchema) ?? [])
    .flatMap((stored) => restore(run, question, stored) ?? []);
}

function restore<Value>(run: Run, question: Question<Value>, stored: Stored): Consultation<Value> | undefined {
  const choice = { id: stored.choice.id, source: stored.choice.source };
  if (stored.kind === 'mutated') return { ...stored, choice };
  if (stored.kind === 'malformed') return { ...failure('malformed', stored.reason), choice };
  const value = fromStoredText(run, question, stored.text);
  if (value === undefined) return undefined;
  return {
    kind: 'answer',
    choice,
    value,
    model: stored.model,
    deniedReads: stored.deniedReads,
    session: stored.workDirectory === sha256(run.workDirectory) ? stored.session : undefined,
    edits: stored.edits,
    isCached: stored.isCached,
    contents: new Map(Object.entries(stored.written).map(([id, hash]) => [id, inflateSync(run.journal.load(hash))])),
  };
}
