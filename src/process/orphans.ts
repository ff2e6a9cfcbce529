import { AsyncLocalStorage } from 'node:async_hooks';
import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { parseJson } from '../model/json.ts';
import { endProcessTree } from './end-tree.ts';
import type { Environment } from './environment.ts';
import { listIfPresent, readTextIfPresent, writePrivateFile } from './files.ts';
import { startHeartbeat, stopHeartbeat } from './heartbeat.ts';
import { mayBeAlive, ownerSchema, thisProcess } from './owner.ts';
import { describeProcess, isAncestorProcess, processesWithVariable } from './process-table.ts';

const TOKEN_VARIABLE = 'LAPPING_PROCESS';

const recordSchema = z.object({
  formatVersion: z.literal(1),
  owner: ownerSchema,
  leader: z.object({ pid: z.number(), started: z.string() }).optional(),
  isAgent: z.boolean().optional(),
});

// AsyncLocalStorage slows every promise once it is used, so only a session that overlaps another does.
let firstFolder: string | undefined;
const otherFolder = new AsyncLocalStorage<string>();

/** Ends the children that a killed lapping left running, then has those that `use` starts recorded for the next. */
export async function withChildRecords<Result>(folder: string, use: () => Promise<Result>): Promise<Result> {
  for (const token of listIfPresent(folder)) await endIfOrphaned(folder, token);
  if (firstFolder !== undefined || otherFolder.getStore() !== undefined) return otherFolder.run(folder, use);
  firstFolder = folder;
  try {
    return await use();
  } finally {
    firstFolder = undefined;
  }
}

export interface ChildRecord {
  /** Marks the child and all that it starts, also if lapping dies before it has learnt the child's pid. */
  env: Environment;
  started(pid: number): void;
  ended(): void;
}

export function recordChild({ isAgent }: { isAgent?: boolean } = {}): ChildRecord {
  const folder = otherFolder.getStore() ?? firstFolder;
  if (folder === undefined) return { env: {}, started: () => {}, ended: () => {} };
  const token = randomUUID();
  const file = join(folder, token);
  const write = (pid?: number): void => {
    const info = pid === undefined ? undefined : describeProcess(pid);
    const leader = info && { pid: info.pid, started: info.started };
    writePrivateFile(file, JSON.stringify({ formatVersion: 1, owner: thisProcess(), leader, isAgent }));
  };
  write();
  startHeartbeat(file);
  return {
    env: { [TOKEN_VARIABLE]: token },
    started: write,
    ended() {
      stopHeartbeat(file);
      rmSync(file, { force: true });
    },
  };
}

/** Whether this process descends from an agent that is recorded there. */
export function isBelowAgent(folder: string): boolean {
  return listIfPresent(folder).some((token) => {
    const { isAgent, leader } = readRecord(folder, token) ?? {};
    return (
      isAgent && leader && describeProcess(leader.pid)?.started === leader.started && isAncestorProcess(leader.pid)
    );
  });
}

function readRecord(folder: string, token: string): z.infer<typeof recordSchema> | undefined {
  return parseJson(readTextIfPresent(join(folder, token)) ?? '', recordSchema);
}

async function endIfOrphaned(folder: string, token: string): Promise<void> {
  const record = readRecord(folder, token);
  // A check that runs lapping must not end itself.
  if (!record || mayBeAlive(record.owner, join(folder, token)) || process.env[TOKEN_VARIABLE] === token) return;
  const marked = processesWithVariable(TOKEN_VARIABLE, token);
  const { leader } = record;
  // The number alone may be another program's by now.
  const isOurGroup =
    leader &&
    (describeProcess(leader.pid)?.started === leader.started || marked.some(({ group }) => group === leader.pid));
  await endProcessTree({ leader: isOurGroup ? leader.pid : undefined, members: marked });
  rmSync(join(folder, token), { force: true });
}
