import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { execaSync } from 'execa';
import { errorCode } from '../model/error.ts';

export interface ProcessInfo {
  pid: number;
  parent: number;
  group: number;
  /** Tells a process from a later one with the same pid. Clock ticks on Linux, a date elsewhere. */
  started: string;
  hasTerminal: boolean;
}

const hasProcFiles = existsSync('/proc/self/stat');

/** Live processes; zombies are left out. */
export function listProcesses(): ProcessInfo[] {
  if (!hasProcFiles) return listWithPs(['-A']);
  return readdirSync('/proc').flatMap((name) => (/^\d+$/.test(name) ? (readFromProc(Number(name)) ?? []) : []));
}

export function describeProcess(pid: number): ProcessInfo | undefined {
  return hasProcFiles ? readFromProc(pid) : listWithPs(['-p', String(pid)])[0];
}

/** A negative number asks about a process group. This needs no `ps`, which a sandbox on macOS may not run. */
export function answersSignals(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}

/** Known on Linux only. */
export function workingDirectoryOf(pid: number): string | undefined {
  return readLink(pid, 'cwd');
}

/** A sandbox or a container numbers its processes apart, and may still have the machine's name. Known on Linux only. */
export function ownPidNamespace(): string | undefined {
  return readLink('self', 'ns/pid');
}

function readLink(pid: number | 'self', name: 'cwd' | 'ns/pid'): string | undefined {
  try {
    return readlinkSync(`/proc/${pid}/${name}`);
  } catch {
    return undefined;
  }
}

/** The processes whose environment has this entry. Known on Linux only. */
export function processesWithVariable(name: string, value: string): ProcessInfo[] {
  return hasProcFiles ? listProcesses().filter(({ pid }) => readList(pid, 'environ').includes(`${name}=${value}`)) : [];
}

/** The processes whose command line has this text in it. */
export function processesMentioning(text: string): ProcessInfo[] {
  if (hasProcFiles) return listProcesses().filter(({ pid }) => readList(pid, 'cmdline').join(' ').includes(text));
  const { stdout } = execaSync('/bin/ps', ['-A', '-ww', '-o', 'pid=', '-o', 'args='], { reject: false });
  const rows = (stdout ?? '').split('\n').filter((row) => row.includes(text));
  return rows.flatMap((row) => describeProcess(Number.parseInt(row, 10)) ?? []);
}

export function isAncestorProcess(pid: number): boolean {
  for (let info = describeProcess(process.pid); info && info.parent > 0; info = describeProcess(info.parent)) {
    if (info.parent === pid) return true;
  }
  return false;
}

function readList(pid: number, file: 'environ' | 'cmdline'): string[] {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8').split('\0');
  } catch {
    return [];
  }
}

function readFromProc(pid: number): ProcessInfo | undefined {
  let stat: string;
  try {
    stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  } catch {
    return undefined;
  }
  // The program's name, in brackets, may itself hold spaces and brackets.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  if (fields[0] === 'Z') return undefined;
  const [, parent, group, , terminal] = fields;
  return {
    pid,
    parent: Number(parent),
    group: Number(group),
    started: fields[19] ?? '',
    hasTerminal: terminal !== '0',
  };
}

function listWithPs(selection: string[]): ProcessInfo[] {
  const columns = ['pid=', 'ppid=', 'pgid=', 'stat=', 'tty=', 'lstart='].flatMap((column) => ['-o', column]);
  // The start time is compared as text, also between processes in different time zones.
  const env = { LC_ALL: 'C', TZ: 'UTC0' };
  const { stdout } = execaSync('/bin/ps', [...selection, ...columns], { reject: false, env });
  return (stdout ?? '').split('\n').flatMap((row) => {
    const [pid, parent, group, state, terminal, ...started] = row.trim().split(/\s+/);
    if (!state || state.startsWith('Z')) return [];
    return {
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      started: started.join(' '),
      hasTerminal: !terminal?.startsWith('?'),
    };
  });
}
