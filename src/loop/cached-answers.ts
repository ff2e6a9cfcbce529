import { z } from 'zod';
import type { ModelChoice } from '../agents/agent.ts';
import { parseReview } from '../agents/answers.ts';
import { type Assignment, forAgent, type ReviewAssignment } from '../agents/prompts.ts';
import type { Templates } from '../agents/templates.ts';
import { type Claim, claimSchema, type Finding } from '../model/finding.ts';
import { groupBy } from '../model/group-by.ts';
import { sha256 } from '../model/text.ts';
import { maskSecrets } from '../rules/mask.ts';
import { isReopened } from '../triage/decisions.ts';
import { CacheKeys, keyOf } from './cache-keys.ts';
import { CacheShelf } from './cache-shelf.ts';
import type { Answered, Question } from './question.ts';
import type { Run } from './run.ts';
import { editsSchema, fromStoredText, toStoredText } from './stored-answer.ts';

const MAX_FIX_BYTES = 4 * 1024 * 1024;

const entrySchema = z.object({
  model: z.string().optional(),
  text: z.string(),
  /** What a reviewer was told not to raise. `isOwn`: it had raised that itself. */
  withheld: z.array(claimSchema.extend({ isOwn: z.boolean() })).optional(),
  /** `written` holds each blob, in base64. */
  fix: z.object({ edits: editsSchema, written: z.record(z.string(), z.string()) }).optional(),
});
type Entry = z.infer<typeof entrySchema>;

/** A verdict or a checked fix is stored by itself, since the next run's batch may hold other findings and ids. */
const itemSchema = z.object({ model: z.string().optional(), item: z.looseObject({}) });

type PerFinding = { role: 'verify' | 'refine'; findings: Finding[] };

function isPerFinding(assignment: Assignment): assignment is PerFinding {
  return assignment.role === 'verify' || assignment.role === 'refine';
}

export interface Hit<Value> {
  answer: Answered<Value>;
  choice: ModelChoice;
  keys: string[];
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
    const { run, shelf } = this;
    const { agent, assignment } = question;
    if (!shelf.isRead) return undefined;
    const key = await this.keyFor(question, choice);
    // A run that comes back to a verifier or a fixer wants another answer than the one that it had.
    const used = new Set(assignment.role === 'review' ? [] : run.state.usedCacheKeys);
    const hit = (entry: Entry, keys: string[]): Hit<Value> | undefined => {
      const value = fromStoredText(run, question, entry.text);
      if (value === undefined) return undefined;
      const { edits = { changes: [], oddities: [], isMeasured: true, tree: '' }, written = {} } = entry.fix ?? {};
      const contents = new Map(Object.entries(written).map(([id, text]) => [id, Buffer.from(text, 'base64')]));
      const answer = { value, model: entry.model, deniedReads: [], edits, contents, isCached: true };
      return { answer: { kind: 'answer', ...answer }, choice, keys: keys.map(shortKey) };
    };

    if (isPerFinding(assignment)) {
      const found = assignment.findings.flatMap((finding) => {
        const own = keyOfFinding(key, finding);
        const entry =
          isReopened(finding) || used.has(shortKey(own)) ? undefined : shelf.take(own, itemSchema, agent, choice.id);
        return entry ? { own, model: entry.model, item: { ...entry.item, id: finding.id } } : [];
      });
      const text = toStoredText(
        run,
        assignment.role,
        found.map(({ item }) => item),
      );
      return found.length > 0
        ? hit(
            { model: found[0]?.model, text },
            found.map(({ own }) => own),
          )
        : undefined;
    }
    const entry = used.has(shortKey(key)) ? undefined : shelf.take(key, entrySchema, agent, choice.id);
    const whole = entry && assignment.role === 'review' ? this.withWithheld(entry, assignment) : entry;
    return whole && hit(whole, [key]);
  }

  /** Gives the keys under which the answer belongs. One that was blocked from a read is not stored. */
  async store<Value>(question: Question<Value>, choice: ModelChoice, answer: Answered<Value>): Promise<string[]> {
    const { run, shelf } = this;
    const { agent, assignment } = question;
    if (!shelf.isWritten) return [];
    const { model, value, deniedReads } = answer;
    const put = shelf.putter(agent, choice, model);
    if (deniedReads.length > 0) return [];
    const key = await this.keyFor(question, choice);
    if (isPerFinding(assignment)) {
      const byId = groupBy(value as { id: string }[], ({ id }) => id);
      return assignment.findings.map((finding) => {
        const [item, ...rivals] = byId.get(finding.id) ?? [];
        if (item && rivals.length === 0) put(keyOfFinding(key, finding), { item });
        return shortKey(keyOfFinding(key, finding));
      });
    }
    const text = toStoredText(run, assignment.role, value);
    if (assignment.role === 'review') {
      const withheld = assignment.settled.map((finding) => ({
        ...claimSchema.parse(finding),
        isOwn: finding.credits.some(({ stage, lens }) => stage === agent && lens === assignment.lens),
      }));
      put(key, { text, withheld });
    } else if (assignment.role !== 'fix') put(key, { text });
    else if (await isFitToKeep(answer)) {
      const written = Object.fromEntries([...answer.contents].map(([id, content]) => [id, content.toString('base64')]));
      put(key, { text, fix: { edits: answer.edits, written } });
    }
    return [shortKey(key)];
  }

  /**
   * A reviewer's silence on what it was told not to raise is no clean bill. So whatever this run does not know of
   * is added to the answer if it is the reviewer's own, and makes it a miss if it is another's.
   */
  private withWithheld(entry: Entry, { settled }: ReviewAssignment): Entry | undefined {
    const forgotten = withoutKnown(entry.withheld ?? [], settled);
    if (forgotten.length === 0) return entry;
    const claims = fromStoredText(this.run, { parse: parseReview }, entry.text);
    if (!claims || !forgotten.every(({ isOwn }) => isOwn)) return undefined;
    return { ...entry, text: toStoredText(this.run, 'review', [...claims, ...forgotten]) };
  }

  private async keyFor({ agent, assignment }: Question<unknown>, choice: ModelChoice): Promise<string> {
    return keyOf(await this.keys.ofChange(agent), choice.id, assignment.role, this.subjectOf(assignment));
  }

  private subjectOf(assignment: Assignment): unknown {
    switch (assignment.role) {
      case 'review':
        return [assignment.lens, assignment.part && sha256(assignment.part.diff)];
      case 'fix':
        return assignment.findings.map((finding) => ({ ...forAgent(finding), reason: undefined }));
      case 'message':
        return [assignment.subjects, assignment.paths, this.run.frozen.snapshot.headTree];
      default:
        return null;
    }
  }
}

export function withoutKnown<Item extends Claim>(claims: readonly Item[], known: readonly Claim[]): Item[] {
  const identify = ({ file, claim }: Claim): string => `${file}\0${claim}`;
  const identities = new Set(known.map(identify));
  return claims.filter((claim) => !identities.has(identify(claim)));
}

function keyOfFinding(key: string, finding: Finding): string {
  return keyOf(key, { ...forAgent(finding), id: undefined }, finding.verifiedTwice === true);
}

/** As the journal notes it. */
function shortKey(key: string): string {
  return key.slice(0, 16);
}

/** A cache may be copied to other machines, so no file with a likely secret goes into it. */
async function isFitToKeep({ edits, contents }: Answered<unknown>): Promise<boolean> {
  const isWhole = edits.changes.every(({ after }) => !after || contents.has(after.id));
  const bytes = [...contents.values()].reduce((sum, { length }) => sum + length, 0);
  if (!edits.isMeasured || !isWhole || bytes > MAX_FIX_BYTES) return false;
  for (const content of contents.values()) {
    const text = content.toString('utf8');
    if ((await maskSecrets(text)) !== text) return false;
  }
  return true;
}
