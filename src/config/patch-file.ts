import { createReadStream, fstatSync, openSync } from 'node:fs';
import { resolve } from 'node:path';
import { isatty } from 'node:tty';
import { decodeUserText } from '../model/encoding.ts';
import { errorCode, errorMessage, LappingError } from '../model/error.ts';

const STDIN = '-';

export interface PatchFile {
  /** As messages call it. */
  name: string;
  text: string;
}

/** Reads a patch from a file, a pipe or stdin, and stops at the limit. */
export async function readPatchFile(file: string, directory: string, maxBytes: number): Promise<PatchFile> {
  const name = file === STDIN ? 'stdin' : file;
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    const descriptor = file === STDIN ? 0 : openSync(resolve(directory, file), 'r');
    if (isatty(descriptor)) throw new Error('it is a terminal');
    if (fstatSync(descriptor).isDirectory()) throw new Error('it is a folder');
    for await (const chunk of file === STDIN ? process.stdin : createReadStream('', { fd: descriptor })) {
      bytes += chunk.length;
      if (bytes > maxBytes) break;
      chunks.push(chunk);
    }
  } catch (error) {
    throw new LappingError(
      `No patch can be read from ${name}: ${errorCode(error) === 'ENOENT' ? 'there is no such file' : errorMessage(error)}.`,
      'Name a patch file, or pipe one in, as in `git diff | lapping review --patch -`.',
    );
  }
  if (bytes <= maxBytes) return { name, text: decodeUserText(Buffer.concat(chunks)) };
  throw new LappingError(
    `The patch in ${name} is larger than the limit of ${maxBytes / 1024 / 1024} MB.`,
    'Review it in parts.',
  );
}
