import { posix } from 'node:path';
import type { Claim } from '../model/finding.ts';
import { sha256 } from '../model/text.ts';

/** Turns the ways in which agents name a file into its path in the repository. */
export function normalizePath(written: string, roots: readonly string[], exists: (path: string) => boolean): string {
  if (exists(written)) return written;
  const forward = written.replace(/^file:\/\//, '').replaceAll('\\', '/');
  const root = roots.find((folder) => forward.startsWith(`${folder}/`));
  const path = posix.normalize(root ? forward.slice(root.length + 1) : forward);
  const guesses = [path, path.replace(/^(a|b|\.\.\/copy)\//, '')].flatMap((guess) => [
    guess,
    guess.replace(/(:\d+(-\d+)?)+$/, ''),
  ]);
  return guesses.find(exists) ?? path;
}

export interface LocatedClaim extends Claim {
  anchor: string;
}

/** Keeps a claim's lines inside its file. A file that does not exist is left for the verifier to refute. */
export function locate(claim: Claim, fileText: string | undefined): LocatedClaim {
  if (fileText === undefined) return { ...claim, anchor: '' };
  const lines = fileText.replace(/\n$/, '').split('\n');
  const line = Math.min(claim.line, lines.length);
  const endLine = Math.min(claim.endLine ?? line, lines.length);
  return { ...claim, line, endLine: endLine > line ? endLine : undefined, anchor: anchorOf(lines[line - 1] ?? '') };
}

export function anchorOf(lineText: string): string {
  return sha256(lineText.trim()).slice(0, 16);
}
