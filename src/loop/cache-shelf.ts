import { z } from 'zod';
import type { ModelChoice } from '../agents/agent.ts';
import { AnswerCache, answersFolder } from '../journal/answer-cache.ts';
import { errorCode } from '../model/error.ts';
import { type CacheKeys, keyOf } from './cache-keys.ts';
import type { Run } from './run.ts';

const servedSchema = z.object({ model: z.string().optional() });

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

  take<Value extends { model?: string }>(
    key: string,
    schema: z.ZodType<Value>,
    agent: string,
    modelId: string | undefined | ((entry: Value) => string | undefined),
  ): Value | undefined {
    const entry = this.isRead ? this.cache.read(key, schema) : undefined;
    if (!entry) return undefined;
    const served = this.cache.read(
      this.keyOfName(agent, typeof modelId === 'function' ? modelId(entry) : modelId),
      servedSchema,
    );
    return served && served.model === entry.model ? entry : undefined;
  }

  /** Notes which model has just answered under this name, and gives the way to store what it said. */
  putter(agent: string, choice: ModelChoice, model: string | undefined): (key: string, value: object) => void {
    const { id, isAlias } = choice;
    const isUnderAlias = id === undefined || id !== model || isAlias === true || id.endsWith('latest');
    const put = (key: string, value: object): void =>
      this.attempt(() => this.cache.write(key, { ...value, model }, { isUnderAlias }));
    put(this.keyOfName(agent, id), {});
    return put;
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
