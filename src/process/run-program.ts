import { closeSync, fstatSync, openSync, readSync, writeFileSync } from 'node:fs';
import { execa, type Options } from 'execa';
import { type Dialogue, holdDialogue } from './dialogue.ts';
import { endProcessTree, type PrivateFolder } from './end-tree.ts';
import type { Environment } from './environment.ts';
import { awaitSharedInterrupt } from './interrupts.ts';
import { type ChildRecord, recordChild } from './orphans.ts';
import { describeProcess } from './process-table.ts';

export const OUTPUT_LIMIT_BYTES = 64 * 1024 * 1024;
const FLOOD_POLL_MS = 50;

export interface ProgramRequest {
  command: readonly string[];
  cwd: string;
  env: Environment;
  input?: string;
  /** In place of `input`. Such a program gets pipes. */
  dialogue?: Dialogue;
  timeoutSeconds: number;
  signal: AbortSignal;
  /** Input and output are kept in files whose names start with this. */
  logPrefix: string;
  /** True when `cwd` is lapping's own, so whatever lingers there came from this program. */
  ownsFolder?: boolean;
}

export interface ProgramResult {
  ending: 'exited' | 'timed-out' | 'flooded' | 'not-started';
  /** Undefined when a signal ended it. */
  exitCode: number | undefined;
  stdout: string;
  stderr: string;
}

/**
 * Runs a program that may hang, flood or leave children behind; nothing of it is left running afterwards.
 * Its streams are files: a pipe blocks on a program that never reads, stays open in a lingering child,
 * and loses the tail of OpenCode's output.
 */
export async function runProgram(request: ProgramRequest): Promise<ProgramResult> {
  request.signal.throwIfAborted();
  writeFileSync(`${request.logPrefix}.stdin`, request.input ?? '', { mode: 0o600 });
  const stdin = openSync(`${request.logPrefix}.stdin`, 'r');
  const stdout = openSync(`${request.logPrefix}.stdout`, 'w+', 0o600);
  const stderr = openSync(`${request.logPrefix}.stderr`, 'w+', 0o600);
  const record = recordChild({ isAgent: request.ownsFolder });
  try {
    const { ending, exitCode, startError } = await supervise(request, [stdin, stdout, stderr], record);
    // An answer that was whole before the interrupt has been paid for, and is kept.
    if (ending === 'interrupted') throw request.signal.reason;
    return { ending, exitCode, stdout: readOutput(stdout), stderr: startError ?? readOutput(stderr) };
  } finally {
    record.ended();
    for (const descriptor of [stdin, stdout, stderr]) closeSync(descriptor);
  }
}

interface Ending {
  ending: ProgramResult['ending'] | 'interrupted';
  exitCode: number | undefined;
  startError?: string;
}

async function supervise(
  request: ProgramRequest,
  stdio: [number, number, number],
  record: ChildRecord,
): Promise<Ending> {
  const [program = '', ...args] = request.command;
  const { dialogue } = request;
  const child = execa(program, args, {
    cwd: request.cwd,
    env: { ...request.env, ...record.env, PWD: request.cwd },
    extendEnv: false,
    // execa takes any descriptor, but its types list only the first few.
    stdio: (dialogue ? ['pipe', 'pipe', stdio[2]] : stdio) as Options['stdio'],
    buffer: false,
    detached: true,
    reject: false,
  });
  if (child.pid === undefined) {
    const { originalMessage } = await child;
    return { ending: 'not-started', exitCode: undefined, startError: originalMessage ?? 'it could not be started' };
  }
  const privateFolder = request.ownsFolder ? enterFolder(request.cwd, child.pid) : undefined;
  const isFlooding = (): boolean => fstatSync(stdio[1]).size + fstatSync(stdio[2]).size > OUTPUT_LIMIT_BYTES;

  let stop: (ending: Ending['ending']) => void = () => {};
  const stopped = new Promise<Ending['ending']>((resolve) => {
    stop = resolve;
  });
  const deadline = setTimeout(stop, request.timeoutSeconds * 1000, 'timed-out');
  const floodWatch = setInterval(() => isFlooding() && stop('flooded'), FLOOD_POLL_MS);
  const onAbort = (): void => stop('interrupted');
  request.signal.addEventListener('abort', onAbort);

  let ending: Ending['ending'];
  const over = dialogue ? holdDialogue(child, dialogue, stdio[1]) : child;
  try {
    record.started(child.pid);
    ending = await Promise.race([stopped, over.then(() => 'exited' as const)]);
  } finally {
    clearTimeout(deadline);
    clearInterval(floodWatch);
    request.signal.removeEventListener('abort', onAbort);
    if (privateFolder) privateFolder.running--;
    await endProcessTree({ leader: child.pid, privateFolder });
    child.stdout?.destroy();
  }
  await over;
  const { exitCode, signal } = await child;
  // After a dialogue the signal is most likely our own.
  if (ending === 'exited' && !dialogue) await awaitSharedInterrupt({ signal });
  // A shutdown signals every process, so a failure at that moment says nothing about the program.
  if (request.signal.aborted && (ending !== 'exited' || exitCode !== 0)) return { ending: 'interrupted', exitCode };
  return { ending: isFlooding() ? 'flooded' : ending, exitCode };
}

const privateFolders = new Map<string, PrivateFolder>();

function enterFolder(path: string, pid: number): PrivateFolder {
  const started = (describeProcess(pid) ?? describeProcess(process.pid))?.started;
  const folder = privateFolders.get(path) ?? { path, started, running: 0 };
  privateFolders.set(path, folder);
  folder.running++;
  return folder;
}

/** All of the output, or only its end when there is too much. */
function readOutput(descriptor: number): string {
  const { size } = fstatSync(descriptor);
  const buffer = Buffer.alloc(size > OUTPUT_LIMIT_BYTES ? 4096 : size);
  readSync(descriptor, buffer, 0, buffer.length, size - buffer.length);
  return buffer.toString('utf8');
}

/**
 * The last lines of a program's output, where it usually says what went wrong. No line loses its start,
 * since a secret is known by how it begins, or by what comes before it.
 */
export function tailOf(output: string, lines = 3, characters = 400): string {
  const text = output.trim();
  const lineStart = (end: number): number => text.lastIndexOf('\n', end - 1) + 1;
  let start = lineStart(text.length);
  if (text.length - start > characters) return `${text.slice(start, start + characters - 1)}…`;
  for (let kept = 1; kept < lines && start > 0; kept++) {
    const earlier = lineStart(start - 1);
    if (text.length - earlier > characters) {
      // A line that could never fit still gives its start.
      const room = start - earlier > characters ? characters - (text.length - start) - 2 : 0;
      return `${room > 0 ? `${text.slice(earlier, earlier + room)}…\n` : ''}${text.slice(start)}`;
    }
    start = earlier;
  }
  return text.slice(start);
}
