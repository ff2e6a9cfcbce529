import { readFileSync, statSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { sha256 } from '../model/text.ts';

const MAX_HASHED_BYTES = 8 * 1024 * 1024;

/**
 * An agent starts in the copy, which may hold another version of its script than the trusted one, or none.
 * Only the script is pointed back at the settings' folder: any other word may mean a file to work on.
 */
export function isScriptAt(command: readonly string[], index: number): boolean {
  const [program = ''] = command;
  if (index === 0) return program.includes('/');
  const isInterpreter = /(^|\/)(node|bun|deno|tsx|uv|python[\d.]*|ruby|perl|php|(ba|z|da)?sh)$/.test(program);
  return isInterpreter && index === command.findIndex((word, at) => at > 0 && !/^(-|run$)/.test(word));
}

/** A command with its script known by content. So an edited script is another agent, and one in another checkout is the same. */
export function identifyCommand(command: readonly string[]): string[] {
  return command.map((word, index) => {
    const stats =
      isScriptAt(command, index) && isAbsolute(word) ? statSync(word, { throwIfNoEntry: false }) : undefined;
    if (!stats?.isFile()) return word;
    return stats.size <= MAX_HASHED_BYTES ? sha256(readFileSync(word)) : `${word} ${stats.size}`;
  });
}
