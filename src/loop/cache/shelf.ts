import { z } from 'zod';
import type { ModelChoice } from '../../agents/agent.ts';
import { AnswerCache, answersFolder } from '../../journal/answer-cache.ts';
import { errorCode } from '../../model/error.ts';
import type { Run } from '../run.ts';
import { type CacheKeys, keyOf } from './keys.ts';

/** Every entry says under which name it was asked for, and which model answered. */
export const originSchema = z.object({ modelId: z.string().optional(), model: z.string().optional() });
type Origin = z.infer<typeof originSchema>;

export interface Answerer {
  agent: string;
  choice: ModelChoice;
  model: string | undefined;
}

/** A run's access to the cache. An entry holds only while the name that it was asked under means the same model. */
export class CacheShelf {
  readonly isRead: boolean;
  readonly isWritten: boolean;
  private readonly cache: AnswerCache;

  constructor(
    private readonly run: Run,
    private readonly keys: CacheKeys,
  ) {
    const { directory, reads = false, writes = false } = run.state.plan.cache ?? {};
    [this.isRead, this.isWritten] = [reads, writes];
    this.cache = new AnswerCache(answersFolder(run.repository.commonDir, directory));
  }

  take<Entry extends Origin>(key: string, schema: z.ZodType<Entry>, agent: string): Entry | undefined {
    const entry = this.isRead ? this.cache.read(key, schema) : undefined;
    const latest = entry && this.cache.read(this.keyOfName(agent, entry.modelId), originSchema);
    return latest && latest.model === entry?.model ? entry : undefined;
  }

  put(key: string, value: object, { choice: { id, isAlias }, model }: Answerer): void {
    const isUnderAlias = id === undefined || id !== model || isAlias === true || id.endsWith('latest');
    this.attempt(() => this.cache.write(key, { ...value, modelId: id, model }, { isUnderAlias }));
  }

  /** Records which model is behind a name now. */
  noteAnswerer(answerer: Answerer): void {
    this.put(this.keyOfName(answerer.agent, answerer.choice.id), {}, answerer);
  }

  remove(key: string): void {
    this.attempt(() => this.cache.remove(key));
  }

  prune(): void {
    this.attempt(() => this.cache.pruneIfDue());
  }

  private keyOfName(agent: string, modelId: string | undefined): string {
    return keyOf('served', this.keys.ofAgent(agent), modelId);
  }

  /** An answer that cannot be cached is still an answer. */
  private attempt(write: () => void): void {
    try {
      if (this.isWritten) write();
    } catch (error) {
      const code = errorCode(error);
      if (code === undefined) throw error;
      if (!this.run.state.verdict)
        this.run.note(`Answers are not cached: ${this.cache.folder} cannot be written (${code}).`);
    }
  }
}
