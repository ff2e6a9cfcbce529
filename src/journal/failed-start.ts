import { join } from 'node:path';
import { z } from 'zod';
import { parseJson } from '../model/json.ts';
import { readTextIfPresent, writePrivateFile } from '../process/files.ts';
import { listJournals, stateDirectory } from './runs.ts';

const recordSchema = z.object({ formatVersion: z.number(), at: z.iso.datetime() });

function recordFile(gitDir: string): string {
  return join(stateDirectory(gitDir), 'failed-start.json');
}

/** A `--detach` that fails leaves no run, and whoever waits next would be given the verdict of the one before. */
export function recordFailedStart(gitDir: string): void {
  if (listJournals(gitDir).length > 0)
    writePrivateFile(recordFile(gitDir), JSON.stringify({ formatVersion: 1, at: new Date().toISOString() }));
}

export function hasStartFailedSince(gitDir: string, time: string | null): boolean {
  const record = parseJson(readTextIfPresent(recordFile(gitDir)) ?? '', recordSchema);
  return record !== undefined && record.at > (time ?? '');
}
