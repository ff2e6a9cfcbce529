import { type ChildProcess, spawn } from 'node:child_process';
import { errorCode } from '../model/error.ts';
import type { Environment } from './environment.ts';

export interface CaptureOptions {
  cwd?: string;
  /** The whole environment: nothing is inherited. */
  env: Environment;
  input?: string | Uint8Array;
  /** Past this much output the pipes are closed, and the exit code is undefined. */
  maxBytes: number;
}

export interface Captured {
  /** Undefined unless the program ended by itself and all of its output is here. */
  exitCode: number | undefined;
  signal?: string;
  /** Why it could not be started, such as `ENOENT`. */
  startError?: string;
  stdout: Buffer;
  stderr: Buffer;
}

/**
 * Runs a short, trusted program to its end, and never kills it. A run starts dozens of these, and execa's own work
 * for each takes about as long as most of them do.
 */
export function capture(
  program: string,
  args: readonly string[],
  { cwd, env, input, maxBytes }: CaptureOptions,
): Promise<Captured> {
  return new Promise((resolve) => {
    const failToStart = (error: unknown): void =>
      resolve({ exitCode: undefined, startError: errorCode(error), stdout: Buffer.of(), stderr: Buffer.of() });
    let child: ChildProcess;
    try {
      child = spawn(program, args, { cwd, env, stdio: [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'] });
    } catch (error) {
      return failToStart(error);
    }
    let room = maxBytes;
    const [stdout = [], stderr = []] = [child.stdout, child.stderr].map((stream) => {
      const chunks: Buffer[] = [];
      stream?.on('error', () => {
        room = -1;
      });
      stream?.on('data', (chunk: Buffer) => {
        room -= chunk.length;
        if (room < 0) stream.destroy();
        else chunks.push(chunk);
      });
      return chunks;
    });
    child.on('error', failToStart);
    child.on('close', (code, signal) =>
      resolve({
        exitCode: room < 0 ? undefined : (code ?? undefined),
        signal: signal ?? undefined,
        stdout: Buffer.concat(stdout),
        stderr: Buffer.concat(stderr),
      }),
    );
    // A program that stops reading says why by its exit code.
    child.stdin?.on('error', () => {}).end(input);
  });
}
