import { join } from 'node:path';
import { z } from 'zod';
import { LappingError } from '../model/error.ts';
import { parseJson } from '../model/json.ts';
import { unique } from '../model/text.ts';
import { readTextIfPresent, writePrivateFile } from '../process/files.ts';
import { stateDirectory } from './runs.ts';

const MAX_REMEMBERED = 20_000;

const memorySchema = z.object({
  formatVersion: z.literal(1),
  /** Commits that a run passed whole, with a model's review. */
  passedCommits: z.array(z.string()),
  /** The user's answers about untracked files. */
  untrackedTaken: z.array(z.string()),
  /** Also what checks have written. */
  untrackedDeclined: z.array(z.string()),
  /** Old and new path, with a NUL between. */
  privateRenames: z.array(z.string()),
  /** The user's answers about the test command that was detected. */
  checksTaken: z.array(z.string()).default([]),
  checksDeclined: z.array(z.string()).default([]),
});
export type Memory = z.infer<typeof memorySchema>;
type MemoryList = Exclude<keyof Memory, 'formatVersion'>;

function memoryFile(gitDir: string): string {
  return join(stateDirectory(gitDir), 'memory.json');
}

/** What one run of a worktree leaves for the next. */
export function readMemory(gitDir: string): Memory {
  const text = readTextIfPresent(memoryFile(gitDir));
  if (text === undefined)
    return memorySchema.parse({
      formatVersion: 1,
      passedCommits: [],
      untrackedTaken: [],
      untrackedDeclined: [],
      privateRenames: [],
    });
  const memory = parseJson(text, memorySchema);
  if (memory) return memory;
  throw new LappingError(
    `${memoryFile(gitDir)} is damaged, or was written by a newer lapping.`,
    'Upgrade lapping, or delete that file: passed commits are then reviewed again, and untracked files asked about again.',
  );
}

export function forget(gitDir: string, list: MemoryList, items: readonly string[]): void {
  const memory = readMemory(gitDir);
  const forgotten = new Set(items);
  const kept = memory[list].filter((item) => !forgotten.has(item));
  if (kept.length < memory[list].length)
    writePrivateFile(memoryFile(gitDir), JSON.stringify({ ...memory, [list]: kept }));
}

export function remember(gitDir: string, list: MemoryList, items: readonly string[]): void {
  if (items.length === 0) return;
  const memory = readMemory(gitDir);
  const updated = { ...memory, [list]: unique([...memory[list], ...items]).slice(-MAX_REMEMBERED) };
  writePrivateFile(memoryFile(gitDir), JSON.stringify(updated));
}
