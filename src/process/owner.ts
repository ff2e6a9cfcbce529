import { hostname } from 'node:os';
import { z } from 'zod';
import { answersSignals, describeProcess } from './process-table.ts';

/** The lapping process that holds a lock, drives a run or started a child. */
export const ownerSchema = z.object({ host: z.string(), pid: z.number(), started: z.string() });
export type Owner = z.infer<typeof ownerSchema>;

export function thisProcess(): Owner {
  return { host: hostname(), pid: process.pid, started: describeProcess(process.pid)?.started ?? '' };
}

/** One on another machine cannot be looked up, and so counts as alive. */
export function mayBeAlive({ host, pid, started }: Owner): boolean {
  if (host !== hostname()) return true;
  const found = describeProcess(pid);
  const canCompare = started !== '' && (found !== undefined || describeProcess(process.pid) !== undefined);
  return canCompare ? found?.started === started : answersSignals(pid);
}
