import { chmodSync, existsSync, mkdirSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { decodeUserText } from '../model/encoding.ts';
import { LappingError } from '../model/error.ts';
import { relativeInside } from '../model/paths.ts';
import { lstatIfPresent, readBytesIfPresent, writePrivateFile } from '../process/files.ts';

/** A text file in the working tree that lapping edits for the user. It need not exist yet. */
export interface ProjectFile {
  /** Relative to the root. */
  name: string;
  /** With links resolved. */
  path: string;
  bytes?: Buffer;
  text: string;
  /** Should it have to be created. */
  isExecutable?: boolean;
}

export interface FileOutcome {
  path: string;
  status: 'created' | 'updated' | 'unchanged';
}

export function readProjectFile(root: string, name: string): ProjectFile {
  const path = resolveInside(root, name);
  const bytes = readBytesIfPresent(path);
  return { name, path, bytes, text: bytes ? decodeUserText(bytes) : '' };
}

/** Writes nothing unless every file is still as it was read, and can keep its encoding. */
export function writeProjectFiles(root: string, edits: readonly [ProjectFile, string][]): FileOutcome[] {
  for (const [file, text] of edits) {
    const now = readProjectFile(root, file.name);
    if (now.path !== file.path || now.text !== file.text)
      throw new LappingError(`${file.name} has changed since it was read, so nothing was written.`, 'Run this again.');
    if (text !== file.text && now.bytes && !encodeLike(now.bytes, now.text).equals(now.bytes)) {
      throw new LappingError(
        `${file.name} is neither UTF-8 nor UTF-16, so an edit would damage it.`,
        'Save it as UTF-8, then run this again.',
      );
    }
  }
  return edits.map(([{ name, path, bytes, text: before, isExecutable }, text]) => {
    if (text === before) return { path: name, status: 'unchanged' };
    const mode = lstatIfPresent(path)?.mode;
    mkdirSync(dirname(path), { recursive: true });
    writePrivateFile(path, encodeLike(bytes, text), mode ?? (isExecutable ? 0o777 : 0o666));
    if (mode !== undefined) chmodSync(path, mode);
    return { path: name, status: bytes ? 'updated' : 'created' };
  });
}

function resolveInside(root: string, name: string): string {
  const path = join(root, name);
  let present = path;
  while (!lstatIfPresent(present)) present = dirname(present);
  const real = existsSync(present) ? realpathSync(present) : undefined;
  const inside = real && relativeInside(root, real);
  if (real === undefined || inside === undefined || /(^|\/)\.git(\/|$)/i.test(inside)) {
    throw new LappingError(
      `${relativeInside(root, present)} leads through a symbolic link to ${real ? 'a place outside the working tree' : 'nothing'}, so ${name} cannot be written.`,
      'Replace the link with a real file or folder, then run this again.',
    );
  }
  const isWhole = present === path;
  if (!(isWhole ? statSync(real).isFile() : statSync(real).isDirectory())) {
    throw new LappingError(
      `${relativeInside(root, present)} is not a ${isWhole ? 'file' : 'folder'}, so ${name} cannot be written.`,
      'Move it out of the way, then run this again.',
    );
  }
  return join(real, relative(present, path));
}

function encodeLike(original: Buffer | undefined, text: string): Buffer {
  const start = original?.toString('hex', 0, 3) ?? '';
  if (start.startsWith('fffe')) return Buffer.from(`\uFEFF${text}`, 'utf16le');
  if (start.startsWith('feff')) return Buffer.from(`\uFEFF${text}`, 'utf16le').swap16();
  return Buffer.from(start === 'efbbbf' ? `\uFEFF${text}` : text);
}
