import { closeSync, constants, openSync, readSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { decodeUserText } from '../model/encoding.ts';
import { errorCode, errorMessage, LappingError } from '../model/error.ts';

const MAX_BYTES = 1024 * 1024;
const WAIT_FOR_WRITER_SECONDS = 2;
const WAIT_FOR_END_SECONDS = 10;
const POLL_MS = 10;

/** Reads a settings, contract or prompt file as editors save them: UTF-8 or UTF-16, with or without a BOM. */
export function readUserFile(file: string, what: string): string {
  let content: Buffer;
  try {
    content = readStart(file, MAX_BYTES + 1);
  } catch (error) {
    const reason = errorCode(error) === 'ENOENT' ? 'there is no such file' : errorMessage(error);
    throw new LappingError(`The ${what} ${file} cannot be read: ${reason}.`, `Check that the path names your ${what}.`);
  }
  if (content.length > MAX_BYTES) {
    throw new LappingError(
      `The ${what} ${file} is larger than the limit of 1 MB.`,
      `Check that the path names your ${what}, and shorten it if it does.`,
    );
  }
  return decodeUserText(content);
}

/** A pipe is allowed, for `--contract <(...)`. It has no size to ask for and may never end, so neither is relied on. */
function readStart(file: string, length: number): Buffer {
  const stats = statSync(file);
  if (!stats.isFile() && !stats.isFIFO()) throw new Error('it is not a file');
  const descriptor = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK);
  const content = Buffer.alloc(length);
  const started = performance.now();
  let filled = 0;
  try {
    while (filled < length) {
      const read = readIfReady(descriptor, content.subarray(filled));
      if (read === 0 && (filled > 0 || stats.isFile())) break;
      filled += read ?? 0;
      if (read) continue;
      const seconds = (performance.now() - started) / 1000;
      if (read === 0 && seconds > WAIT_FOR_WRITER_SECONDS) throw new Error('it is a pipe that nothing writes to');
      if (seconds > WAIT_FOR_END_SECONDS)
        throw new Error(`it is a pipe that did not end within the limit of ${WAIT_FOR_END_SECONDS} s`);
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, POLL_MS);
    }
  } finally {
    closeSync(descriptor);
  }
  return content.subarray(0, filled);
}

/** Undefined while a pipe's writer has nothing to say. */
function readIfReady(descriptor: number, into: Buffer): number | undefined {
  try {
    return readSync(descriptor, into);
  } catch (error) {
    if (errorCode(error) === 'EAGAIN') return undefined;
    throw error;
  }
}

function baseDirectory(variable: string, fallback: string): string {
  const chosen = process.env[variable];
  return join(chosen && isAbsolute(chosen) ? chosen : join(homedir(), fallback), 'lapping');
}

export function userSettingsFile(): string {
  return join(baseDirectory('XDG_CONFIG_HOME', '.config'), 'config.jsonc');
}

export function trustDirectory(): string {
  return join(baseDirectory('XDG_STATE_HOME', '.local/state'), 'trusted');
}

export function cacheDirectory(): string {
  return baseDirectory('XDG_CACHE_HOME', '.cache');
}
