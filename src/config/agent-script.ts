import { readFileSync, statSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { sha256 } from '../model/text.ts';
import { findProgram } from '../process/environment.ts';

const INTERPRETER = /(^|\/)(node|bun|deno|tsx|uv|python[\d.]*|ruby|perl|php|(ba|z|da)?sh)$/;
const MAX_HASHED_BYTES = 8 * 1024 * 1024;

/**
 * An agent starts in the copy, which may hold another version of its script than the trusted one, or none.
 * Only the script is pointed back at the settings' folder: any other word may mean a file to work on.
 */
export function isScriptAt(command: readonly string[], index: number): boolean {
  const [program = ''] = command;
  if (index === 0) return program.includes('/');
  return INTERPRETER.test(program) && index === command.findIndex((word, at) => at > 0 && !/^(-|run$)/.test(word));
}

/** A command with its script known by content. So an edited script is another agent, and one in another checkout is the same. */
export function identifyCommand(command: readonly string[]): string[] {
  return command.map((word, index) => {
    const isOnPath = index === 0 && !word.includes('/') && !INTERPRETER.test(word);
    const file = isOnPath ? findProgram(word) : isScriptAt(command, index) && isAbsolute(word) ? word : undefined;
    const stats = file === undefined ? undefined : statSync(file, { throwIfNoEntry: false });
    if (file === undefined || !stats?.isFile()) return word;
    return stats.size <= MAX_HASHED_BYTES ? sha256(readFileSync(file)) : `${word} ${stats.size}`;
  });
}
