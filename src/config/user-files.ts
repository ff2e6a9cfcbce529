import { readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { errorCode, errorMessage, LappingError } from '../model/error.ts';

const MAX_BYTES = 1024 * 1024;

/** Reads a settings, contract or prompt file as editors save them: UTF-8 or UTF-16, with or without a BOM. */
export function readUserFile(file: string, what: string): string {
  let content: Buffer;
  try {
    const stats = statSync(file);
    // A pipe is allowed, for `--contract <(...)`; a device may never end.
    if (!stats.isFile() && !stats.isFIFO()) throw new Error('it is not a file');
    if (stats.size > MAX_BYTES) throw new Error('it is larger than the limit of 1 MB');
    content = readFileSync(file);
  } catch (error) {
    const reason = errorCode(error) === 'ENOENT' ? 'there is no such file' : errorMessage(error);
    throw new LappingError(`The ${what} ${file} cannot be read: ${reason}.`, `Check that the path names your ${what}.`);
  }
  const encodings: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' };
  return new TextDecoder(encodings[content.toString('hex', 0, 2)] ?? 'utf-8').decode(content);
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
