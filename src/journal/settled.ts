import { join } from 'node:path';
import { z } from 'zod';
import { LappingError } from '../model/error.ts';
import { type Finding, findingSchema } from '../model/finding.ts';
import { parseJson } from '../model/json.ts';
import { sha256 } from '../model/text.ts';
import { readTextIfPresent, writePrivateFile } from '../process/files.ts';
import { stateDirectory } from './runs.ts';

const MAX_SETTLED = 2000;

const settledSchema = z.object({ formatVersion: z.literal(1), findings: z.array(findingSchema) });

/** A branch's decisions follow it into any worktree. Those made on a detached HEAD stay with their worktree. */
export function settledFile(
  { gitDir, commonDir }: { gitDir: string; commonDir: string },
  branch: string | null,
): string {
  const [directory, name] = branch === null ? [gitDir, 'detached'] : [commonDir, sha256(branch).slice(0, 16)];
  return join(stateDirectory(directory), 'settled', `${name}.json`);
}

/** The rejected and deferred findings of earlier runs, oldest first. */
export function readSettled(file: string): Finding[] {
  const text = readTextIfPresent(file);
  if (text === undefined) return [];
  const stored = parseJson(text, settledSchema);
  if (stored) return stored.findings;
  throw new LappingError(
    `${file} is damaged, or was written by a newer lapping.`,
    "Upgrade lapping, or delete that file: this branch's settled findings are then verified and asked about again.",
  );
}

export function writeSettled(file: string, findings: readonly Finding[]): void {
  writePrivateFile(file, JSON.stringify({ formatVersion: 1, findings: findings.slice(-MAX_SETTLED) }));
}
