import { z } from 'zod';
import type { ModelChoice } from '../../agents/agent.ts';
import { type FixAnswer, parseReview } from '../../agents/answers.ts';
import type { GradeAnswer } from '../../agents/build-answers.ts';
import { isBuildAssignment } from '../../agents/build-prompts.ts';
import { type Assignment, forAgent, type ReviewAssignment } from '../../agents/prompts.ts';
import type { Templates } from '../../agents/templates.ts';
import type { Finding } from '../../model/finding.ts';
import { groupBy } from '../../model/group-by.ts';
import { isCredentialPath } from '../../model/path-kinds.ts';
import { sha256 } from '../../model/text.ts';
import { maskSecrets } from '../../rules/mask.ts';
import { isReopened } from '../../triage/decisions.ts';
import type { Answered, Question } from '../calls/question.ts';
import type { Run } from '../run.ts';
import { CacheKeys, keyOf } from './keys.ts';
import { CacheShelf, originSchema } from './shelf.ts';
import { editsSchema, fromStoredText, toStoredText } from './stored-answer.ts';
import { hasUnreadFiles, listUnsaid, unsaidSchema, withoutKnown } from './unsaid.ts';

const MAX_FIX_BYTES = 4 * 1024 * 1024;

const entrySchema = originSchema.extend({
  text: z.string(),
  unsaid: z.array(unsaidSchema).optional(),
  /** `written` holds each blob, in base64. */
  fix: z.object({ edits: editsSchema, written: z.record(z.string(), z.string()) }).optional(),
});
type Entry = z.infer<typeof entrySchema>;

/** A verdict or a checked fix is stored by itself, since the next run's batch may hold other findings and ids. */
const itemSchema = originSchema.extend({ item: z.looseObject({}) });

type PerFinding = { role: 'verify' | 'refine'; findings: Finding[] };

function isPerFinding(assignment: Assignment): assignment is PerFinding {
  return assignment.role === 'verify' || assignment.role === 'refine';
}

export interface Hit<Value> {
  answer: Answered<Value>;
  choice: ModelChoice;
  keys: string[];
  /** What the report should say if it is used. */
  note?: string;
}

/** Which answers go into the cache, and when one of them answers a question. */
export class CachedAnswers {
  readonly keys: CacheKeys;
  readonly shelf: CacheShelf;

  constructor(
    private readonly run: Run,
    templates: Templates,
  ) {
    this.keys = new CacheKeys(run, templates);
    this.shelf = new CacheShelf(run, this.keys);
  }

  async find<Value>(question: Question<Value>, choice: ModelChoice): Promise<Hit<Value> | undefined> {
    const { agent, assignment } = question;
    if (!this.shelf.isRead) return undefined;
    const key = await this.keyFor(agent, assignment, choice);
    const { entry, keys } = isPerFinding(assignment)
      ? this.findItems(agent, assignment, key)
      : { entry: this.findWhole(agent, assignment, key), keys: [key] };
    const value = entry && fromStoredText(this.run, question, entry.text);
    if (!entry || value === undefined) return undefined;
    const { edits = { changes: [], oddities: [], isMeasured: true, tree: '' }, written = {} } = entry.fix ?? {};
    const contents = new Map(Object.entries(written).map(([id, text]) => [id, Buffer.from(text, 'base64')]));
    return {
      answer: { kind: 'answer', value, model: entry.model, deniedReads: [], edits, contents, isCached: true },
      choice,
      keys: keys.map(shortKey),
    };
  }

  /** Gives the keys under which the answer belongs. One that was blocked from a read is not stored. */
  async store<Value>(question: Question<Value>, choice: ModelChoice, answer: Answered<Value>): Promise<string[]> {
    const { run, shelf } = this;
    const { agent, assignment } = question;
    if (!shelf.isWritten) return [];
    const answerer = { agent, choice, model: answer.model };
    shelf.noteAnswerer(answerer);
    // Whoever builds the same thing again wants another try, and so does whoever asks again after a refusal.
    const isRefusal = assignment.role === 'grade' && (answer.value as GradeAnswer).refused !== undefined;
    if (answer.deniedReads.length > 0 || assignment.role === 'build' || isRefusal) return [];
    const key = await this.keyFor(agent, assignment, choice);
    if (isPerFinding(assignment)) {
      const byId = groupBy(answer.value as { id: string }[], ({ id }) => id);
      return assignment.findings.map((finding) => {
        const [item, ...rivals] = byId.get(finding.id) ?? [];
        if (item && rivals.length === 0) shelf.put(keyOfFinding(key, finding), { item }, answerer);
        return shortKey(keyOfFinding(key, finding));
      });
    }
    const text = toStoredText(run, assignment.role, answer.value);
    if (assignment.role === 'review') {
      if (!(await hasUnreadFiles(run, assignment)))
        shelf.put(key, { text, unsaid: listUnsaid(agent, assignment) }, answerer);
    } else if (assignment.role !== 'fix') shelf.put(key, { text }, answerer);
    else if (await isFitToKeep(answer as Answered<FixAnswer>)) {
      const written = Object.fromEntries([...answer.contents].map(([id, content]) => [id, content.toString('base64')]));
      shelf.put(key, { text, fix: { edits: answer.edits, written } }, answerer);
    }
    return [shortKey(key)];
  }

  /** For just before a review is paid for. An older one, by another tier or of the whole, must not outlive what it finds. */
  async dropReviews(agent: string, assignment: ReviewAssignment, models: readonly ModelChoice[]): Promise<void> {
    if (!this.shelf.isWritten) return;
    for (const choice of models) {
      for (const part of new Set([undefined, assignment.part]))
        this.shelf.remove(await this.keyFor(agent, { ...assignment, part }, choice));
    }
  }

  private findItems(agent: string, { role, findings }: PerFinding, key: string): { entry?: Entry; keys: string[] } {
    const used = new Set(this.run.state.usedCacheKeys);
    const found = findings.flatMap((finding) => {
      const own = keyOfFinding(key, finding);
      const isAskedAgain = isReopened(finding) || used.has(shortKey(own));
      const entry = isAskedAgain ? undefined : this.shelf.take(own, itemSchema, agent);
      return entry ? { own, model: entry.model, item: { ...entry.item, id: finding.id } } : [];
    });
    const items = found.map(({ item }) => item);
    const entry = found[0] && { model: found[0].model, text: toStoredText(this.run, role, items) };
    return { entry, keys: found.map(({ own }) => own) };
  }

  private findWhole(agent: string, assignment: Assignment, key: string): Entry | undefined {
    const entry = this.shelf.take(key, entrySchema, agent);
    if (assignment.role === 'review') return entry && this.withUnsaid(entry, assignment);
    // A run that comes back with the same question wants another answer than the one that it had.
    return this.run.state.usedCacheKeys.includes(shortKey(key)) ? undefined : entry;
  }

  /** Of what a review left unsaid, whatever this run does not know joins the answer if it is the reviewer's own, and else makes it a miss. */
  private withUnsaid(entry: Entry, { settled, displaced }: ReviewAssignment): Entry | undefined {
    const forgotten = withoutKnown(entry.unsaid ?? [], [...settled, ...displaced]);
    if (forgotten.length === 0) return entry;
    const claims = fromStoredText(this.run, { parse: parseReview }, entry.text);
    if (!claims || !forgotten.every(({ isOwn }) => isOwn)) return undefined;
    return { ...entry, text: toStoredText(this.run, 'review', [...claims, ...forgotten]) };
  }

  private async keyFor(agent: string, assignment: Assignment, choice: ModelChoice): Promise<string> {
    return keyOf(await this.keys.ofChange(agent), choice.id, assignment.role, this.subjectOf(assignment));
  }

  private subjectOf(assignment: Assignment): unknown {
    switch (assignment.role) {
      case 'review':
        return [assignment.lens, assignment.part && sha256(assignment.part.diff)];
      case 'fix':
        // A review words the verifier's reason otherwise than `finish` does.
        return assignment.findings.map((finding) => ({ ...forAgent(finding), reason: undefined }));
      case 'message':
        return [assignment.subjects, assignment.paths, this.run.frozen.snapshot.headTree];
      default:
        return isBuildAssignment(assignment) ? { ...assignment, commit: undefined } : null;
    }
  }
}

function keyOfFinding(key: string, finding: Finding): string {
  return keyOf(key, { ...forAgent(finding), id: undefined }, finding.verifiedTwice === true);
}

/** As the journal notes it. */
function shortKey(key: string): string {
  return key.slice(0, 16);
}

/** A fix that was only claimed is a failure. And a cache may be copied to other machines, so no secret goes into it. */
async function isFitToKeep({ value, edits, contents }: Answered<FixAnswer>): Promise<boolean> {
  const isOnlyClaimed = edits.changes.length + value.operations.length === 0 && value.declined.length === 0;
  const isWhole = edits.changes.every(
    ({ path, after }) => !isCredentialPath(path) && (!after || contents.has(after.id)),
  );
  const bytes = [...contents.values()].reduce((sum, { length }) => sum + length, 0);
  if (isOnlyClaimed || !edits.isMeasured || !isWhole || bytes > MAX_FIX_BYTES) return false;
  for (const content of contents.values()) {
    const text = content.toString('utf8');
    if ((await maskSecrets(text)) !== text) return false;
  }
  return true;
}
