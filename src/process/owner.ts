import { hostname } from 'node:os';
import { z } from 'zod';
import { hasHeartbeat } from './heartbeat.ts';
import { answersSignals, describeProcess, ownPidNamespace } from './process-table.ts';

/** The lapping process that holds a lock, drives a run or started a child. */
export const ownerSchema = z.object({
  host: z.string(),
  pid: z.number(),
  started: z.string(),
  namespace: z.string().optional(),
});
export type Owner = z.infer<typeof ownerSchema>;

export function thisProcess(): Owner {
  return {
    host: hostname(),
    pid: process.pid,
    started: describeProcess(process.pid)?.started ?? '',
    namespace: ownPidNamespace(),
  };
}

/** On this machine, but across the wall of a sandbox or a container, where its number means nothing. */
export function isOutOfSight({ host, namespace }: Owner): boolean {
  return host === hostname() && namespace !== undefined && namespace !== ownPidNamespace();
}

/** One on another machine counts as alive. One that is out of sight goes by the heartbeat of the file that names it. */
export function mayBeAlive(owner: Owner, file: string): boolean {
  const { host, pid, started } = owner;
  if (host !== hostname()) return true;
  if (isOutOfSight(owner)) return hasHeartbeat(file);
  const found = describeProcess(pid);
  const canCompare = started !== '' && (found !== undefined || describeProcess(process.pid) !== undefined);
  return canCompare ? found?.started === started : answersSignals(pid);
}
