import { setTimeout as sleep } from 'node:timers/promises';
import { relativeInside } from '../model/paths.ts';
import { answersSignals, listProcesses, type ProcessInfo, workingDirectoryOf } from './process-table.ts';

const GRACE_MS = 1500;
const POLL_MS = 25;

export interface ProcessTree {
  /** The child, which leads a process group of its own. */
  leader: number | undefined;
  /** Processes that are known to belong to it, wherever they are. */
  members?: readonly ProcessInfo[];
  privateFolder?: PrivateFolder;
}

/** A folder that only our children have reason to work in. It gives away daemons that left their group. */
export interface PrivateFolder {
  path: string;
  /** When the first of the children that share it began. */
  started?: string;
  /** While one is running, a process there may be its own. So the last to end clears up for all. */
  running: number;
}

/** Ends a child and all that it started: politely, then by force. */
export async function endProcessTree(tree: ProcessTree): Promise<void> {
  const known = new Map(tree.members?.map(({ pid, started }) => [pid, started]));
  for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
    // Members are listed before the signal, while their parents still link them to the leader.
    const members = findMembers(tree, known);
    if (members.length === 0) return;
    for (const pid of tree.leader === undefined ? members : [-tree.leader, ...members]) sendSignal(pid, signal);
    for (let waited = 0; waited < GRACE_MS && findMembers(tree, known).length > 0; waited += POLL_MS) {
      await sleep(POLL_MS);
    }
  }
}

function findMembers(tree: ProcessTree, known: Map<number, string>): number[] {
  const processes = listProcesses();
  // Not even this process is listed, so all that can be known of is the group.
  if (processes.length === 0) return tree.leader !== undefined && answersSignals(-tree.leader) ? [tree.leader] : [];
  const members = new Set(
    processes.filter(
      (info) => info.group === tree.leader || known.get(info.pid) === info.started || isStray(info, tree),
    ),
  );
  // A Set's iterator also visits what is added on the way, so this reaches every descendant.
  for (const member of members) {
    known.set(member.pid, member.started);
    for (const info of processes) if (info.parent === member.pid) members.add(info);
  }
  return [...members].map((member) => member.pid);
}

function isStray(info: ProcessInfo, { privateFolder }: ProcessTree): boolean {
  // One with a terminal is a person looking around; one of our own children is another call.
  if (!privateFolder || privateFolder.running > 0 || info.hasTerminal || info.parent === process.pid) return false;
  if (!(Number(info.started) >= Number(privateFolder.started))) return false;
  const folder = workingDirectoryOf(info.pid);
  return folder !== undefined && relativeInside(privateFolder.path, folder) !== undefined;
}

export function sendSignal(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It ended on its own in the meantime.
  }
}
