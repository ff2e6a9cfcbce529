import { linkSync, rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import { errorCode, LappingError } from '../model/error.ts';
import { parseJson } from '../model/json.ts';
import { readTextIfPresent, writePrivateFile } from '../process/files.ts';
import { describeProcess } from '../process/process-table.ts';
import { stateDirectory } from './runs.ts';

const ownerSchema = z.object({ formatVersion: z.number(), host: z.string(), pid: z.number(), started: z.string() });
type Owner = z.infer<typeof ownerSchema>;

/** Allows one writing run per worktree. */
export async function withLock<Result>(gitDir: string, use: () => Promise<Result>): Promise<Result> {
  const file = join(stateDirectory(gitDir), 'lock');
  acquire(file);
  try {
    return await use();
  } finally {
    rmSync(file, { force: true });
  }
}

function acquire(file: string): void {
  const self: Owner = {
    formatVersion: 1,
    host: hostname(),
    pid: process.pid,
    started: describeProcess(process.pid)?.started ?? '',
  };
  // A link appears with its content whole, so nobody reads a half-written owner.
  const claim = `${file}.${process.pid}`;
  writePrivateFile(claim, JSON.stringify(self));
  try {
    while (!link(claim, file)) removeIfAbandoned(file);
  } finally {
    rmSync(claim, { force: true });
  }
}

function link(claim: string, file: string): boolean {
  try {
    linkSync(claim, file);
    return true;
  } catch (error) {
    if (errorCode(error) === 'EEXIST') return false;
    throw error;
  }
}

function removeIfAbandoned(file: string): void {
  const text = readTextIfPresent(file);
  const owner = parseJson(text ?? '', ownerSchema);
  if (owner && (owner.host !== hostname() || describeProcess(owner.pid)?.started === owner.started)) {
    throw new LappingError(
      `Another run holds the lock on this worktree (process ${owner.pid} on ${owner.host}).`,
      `Wait for it to end, or stop it. If that machine is gone, delete ${file}.`,
    );
  }
  // Another run may have taken it over since it was read.
  if (readTextIfPresent(file) === text) rmSync(file, { force: true });
}
