import {
  accessSync,
  constants,
  linkSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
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

export function readBytesIfPresent(path: string): Buffer | undefined {
  return unlessMissing(() => readFileSync(path));
}

export function listIfPresent(folder: string): string[] {
  return unlessMissing(() => readdirSync(folder)) ?? [];
}

/** Follows links. */
export function isFile(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isFile() === true;
}

/** Follows links. */
export function isFolder(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;
}

/** As `isFile`, but it never throws: the word may be no path at all, or too long to be one. */
export function namesFile(word: string): boolean {
  try {
    return isFile(word);
  } catch {
    return false;
  }
}

/** The room that a file or folder takes on disk. */
export function diskUse(path: string): number {
  const stats = lstatIfPresent(path);
  const inside = stats?.isDirectory() ? listIfPresent(path) : [];
  return inside.reduce((sum, name) => sum + diskUse(join(path, name)), (stats?.blocks ?? 0) * 512);
}

const NO_HARD_LINKS = ['EPERM', 'ENOTSUP', 'EOPNOTSUPP', 'ENOSYS', 'EXDEV', 'EMLINK'];

/** Gives a file a second name, unless that name is taken. Some file systems cannot. */
export function hardLink(file: string, name: string): 'linked' | 'taken' | 'unsupported' {
  try {
    linkSync(file, name);
    return 'linked';
  } catch (error) {
    if (errorCode(error) === 'EEXIST') return 'taken';
    if (NO_HARD_LINKS.includes(errorCode(error) ?? '')) return 'unsupported';
    throw error;
  }
}

/** Makes `name` hold what `file` does, unless it exists. Where there are hard links, it appears whole. */
export function claimName(file: string, name: string): boolean {
  const result = hardLink(file, name);
  if (result !== 'unsupported') return result === 'linked';
  try {
    writeFileSync(name, readFileSync(file), { flag: 'wx', mode: lstatSync(file).mode });
    return true;
  } catch (error) {
    if (errorCode(error) === 'EEXIST') return false;
    throw error;
  }
}

export function makePrivateFolder(path: string): string {
  try {
    mkdirSync(path, { recursive: true, mode: 0o700 });
  } catch (error) {
    // On a read-only file system Node gives this code, and the true one is what the user needs.
    if (errorCode(error) === 'ENOENT') requireWritable(path);
    throw error;
  }
  return path;
}

/** Of a folder that is not there yet, the nearest one above it is asked. */
function requireWritable(folder: string): void {
  if (lstatIfPresent(folder) || dirname(folder) === folder) accessSync(folder, constants.W_OK);
  else requireWritable(dirname(folder));
}

/** The system's code for why nothing can be written in a folder. Nothing is written to find out. */
export function whyUnwritable(folder: string): string | undefined {
  try {
    requireWritable(folder);
    return undefined;
  } catch (error) {
    return ['EROFS', 'EPERM', 'EACCES'].find((code) => code === errorCode(error));
  }
}

/** Writes a file that only the user can read. A reader sees the old content or the new, never a part. */
export function writePrivateFile(path: string, content: string | Uint8Array, mode = 0o600): void {
  writeWhole(path, content, { mode, flush: false });
}

/** As `writePrivateFile`, for the only copy of something: it outlasts a loss of power. */
export function writeLastingFile(path: string, content: string | Uint8Array): void {
  writeWhole(path, content, { mode: 0o600, flush: true });
}

function writeWhole(path: string, content: string | Uint8Array, options: { mode: number; flush: boolean }): void {
  makePrivateFolder(dirname(path));
  const partial = `${dirname(path)}/.partial-${process.pid}`;
  try {
    writeFileSync(partial, content, options);
    renameSync(partial, path);
  } catch (error) {
    rmSync(partial, { force: true });
    throw error;
  }
}
