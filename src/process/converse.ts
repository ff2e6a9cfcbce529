import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { errorCode } from '../model/error.ts';
import { endProcessTree } from './end-tree.ts';
import { recordChild } from './orphans.ts';
import type { ProgramRequest } from './run-program.ts';

const MAX_OUTPUT_BYTES = 1024 * 1024;
const GOODBYE_MS = 500;

export interface Conversation<Result> {
  opening: string;
  /** Takes each line that the program prints. It may send more, and ends the conversation by giving a result. */
  hear(line: string, send: (line: string) => void): Result | undefined;
}

/** For a program that wants its input a line at a time. Undefined when it ends, floods or runs out of time first. */
export async function converse<Result>(
  request: Pick<ProgramRequest, 'command' | 'cwd' | 'env' | 'signal' | 'timeoutSeconds'>,
  conversation: Conversation<Result>,
): Promise<Result | undefined> {
  request.signal.throwIfAborted();
  const [program = '', ...args] = request.command;
  const record = recordChild({ isAgent: true });
  const child = execa(program, args, {
    cwd: request.cwd,
    env: { ...request.env, ...record.env, PWD: request.cwd },
    ...{ extendEnv: false, detached: true, reject: false, buffer: false, stderr: 'ignore' },
  });
  const deadline = AbortSignal.timeout(request.timeoutSeconds * 1000);
  const giveUp = (): unknown => child.stdout?.destroy();
  for (const signal of [deadline, request.signal]) signal.addEventListener('abort', giveUp);
  const send = (line: string): unknown => child.stdin?.write(`${line}\n`);
  try {
    if (child.pid === undefined) return undefined;
    record.started(child.pid);
    child.stdin?.on('error', () => {});
    send(conversation.opening);
    let [rest, heard] = ['', 0];
    for await (const chunk of child.stdout?.setEncoding('utf8') ?? []) {
      heard += chunk.length;
      if (heard > MAX_OUTPUT_BYTES) break;
      const lines = `${rest}${chunk}`.split('\n');
      rest = lines.pop() ?? '';
      for (const line of lines) {
        const result = conversation.hear(line, send);
        if (result !== undefined) return result;
      }
    }
  } catch (error) {
    if (errorCode(error) !== 'ERR_STREAM_PREMATURE_CLOSE') throw error;
  } finally {
    for (const signal of [deadline, request.signal]) signal.removeEventListener('abort', giveUp);
    child.stdin?.end();
    // It may have files of its own to close.
    await Promise.race([child, sleep(GOODBYE_MS, undefined, { ref: false })]);
    await endProcessTree({ leader: child.pid });
    await child;
    record.ended();
  }
  request.signal.throwIfAborted();
  return undefined;
}
