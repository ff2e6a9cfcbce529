import { lstatSync, mkdirSync, readFileSync, renameSync, type Stats, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { errorCode } from '../model/error.ts';
import { withoutBom } from '../model/text.ts';

function unlessMissing<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

export function lstatIfPresent(path: string): Stats | undefined {
  return unlessMissing(() => lstatSync(path));
}

export function readTextIfPresent(path: string): string | undefined {
  return unlessMissing(() => withoutBom(readFileSync(path, 'utf8')));
}

export function makePrivateFolder(path: string): string {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  return path;
}

/** Writes a file that only the user can read. A reader sees the old content or the new, never a part. */
export function writePrivateFile(path: string, content: string | Uint8Array, mode = 0o600): void {
  makePrivateFolder(dirname(path));
  const partial = `${dirname(path)}/.partial-${process.pid}`;
  writeFileSync(partial, content, { mode });
  renameSync(partial, path);
}
