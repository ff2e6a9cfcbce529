import { rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { errorCode } from '../model/error.ts';
import { parseJson } from '../model/json.ts';
import { listIfPresent, lstatIfPresent, readTextIfPresent, writePrivateFile } from '../process/files.ts';
import { stateDirectory } from './runs.ts';

export const CACHE_VERSION = 1;

const DAY_MS = 24 * 60 * 60 * 1000;
const LASTS_MS = 30 * DAY_MS;
/** A vendor can point an alias at another model any day. */
const LASTS_UNDER_ALIAS_MS = DAY_MS;
const MAX_CACHE_BYTES = 200 * 1024 * 1024;
const ENTRY_NAME = /^[0-9a-f]{64}\.json$/;

const entrySchema = z.object({
  formatVersion: z.literal(CACHE_VERSION),
  storedAt: z.number(),
  isUnderAlias: z.boolean(),
  value: z.unknown(),
});

/** Linked worktrees share it. A folder of its own keeps it apart from whatever else a chosen directory holds. */
export function answersFolder(commonDir: string, chosen?: string): string {
  return chosen ? join(chosen, 'lapping-answers') : join(stateDirectory(commonDir), 'cache');
}

/** One file for each key. An entry that is missing, damaged, expired or of another version is a miss. */
export class AnswerCache {
  constructor(readonly folder: string) {}

  read<Value>(key: string, schema: z.ZodType<Value>): Value | undefined {
    let text: string | undefined;
    try {
      text = readTextIfPresent(join(this.folder, `${key}.json`));
    } catch (error) {
      if (errorCode(error) === undefined) throw error;
    }
    const entry = parseJson(text ?? '', entrySchema);
    if (!entry) return undefined;
    // Another machine's clock may be a little ahead.
    const age = Math.abs(Date.now() - entry.storedAt);
    return age < (entry.isUnderAlias ? LASTS_UNDER_ALIAS_MS : LASTS_MS)
      ? schema.safeParse(entry.value).data
      : undefined;
  }

  write(key: string, value: object, { isUnderAlias }: { isUnderAlias: boolean }): void {
    // In CI the folder often lies in the checkout, where it must not become part of a change.
    const ignoreFile = join(this.folder, '.gitignore');
    if (!lstatIfPresent(ignoreFile)) writePrivateFile(ignoreFile, '*\n');
    const entry = { formatVersion: CACHE_VERSION, storedAt: Date.now(), isUnderAlias, value };
    writePrivateFile(join(this.folder, `${key}.json`), JSON.stringify(entry));
  }

  remove(key: string): void {
    rmSync(join(this.folder, `${key}.json`), { force: true });
  }

  /** The entries that are too old or, oldest first, past the size limit. */
  findSurplus(maxBytes = MAX_CACHE_BYTES): string[] {
    const entries = listIfPresent(this.folder)
      .filter((name) => ENTRY_NAME.test(name))
      .map((name) => ({ file: join(this.folder, name), stats: lstatIfPresent(join(this.folder, name)) }))
      .flatMap(({ file, stats }) => (stats?.isFile() ? { file, size: stats.size, time: stats.mtimeMs } : []))
      .sort((first, second) => second.time - first.time);
    let bytes = 0;
    return entries.flatMap(({ file, size, time }) => {
      bytes += size;
      return bytes > maxBytes || Date.now() - time > LASTS_MS ? file : [];
    });
  }

  /** Looking at every entry takes time, so it is done once a day. */
  pruneIfDue(): void {
    const stamp = join(this.folder, '.gitignore');
    const stats = lstatIfPresent(stamp);
    if (!stats || Date.now() - stats.mtimeMs < DAY_MS) return;
    for (const file of this.findSurplus()) rmSync(file, { force: true });
    utimesSync(stamp, new Date(), new Date());
  }
}
