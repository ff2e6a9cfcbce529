import { posix } from 'node:path';
import type { Claim, Code, Finding } from '../model/finding.ts';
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

export type LocatedClaim = Claim & Pick<Finding, 'anchor' | 'code'>;

const NEIGHBOURS = 3;

/** A file's lines, each hashed once. */
export class FileLines {
  readonly texts: string[];
  readonly hashes: string[];

  constructor(text: string) {
    this.texts = text.replace(/\n$/, '').split('\n');
    this.hashes = this.texts.map(anchorOf);
  }

  /** `start` counts from 0. */
  codeAt(start: number, length: number): Pick<Code, 'hash' | 'neighbours'> {
    const around = [
      ...this.hashes.slice(Math.max(0, start - NEIGHBOURS), start),
      ...this.hashes.slice(start + length, start + length + NEIGHBOURS),
    ];
    return { hash: anchorOf(this.hashes.slice(start, start + length).join()), neighbours: around };
  }
}

/** Keeps a claim's lines inside its file. A file that does not exist is left for the verifier to refute. */
export function locate(claim: Claim, file: FileLines | undefined): LocatedClaim {
  if (file === undefined) return { ...claim, anchor: '' };
  const line = Math.max(1, Math.min(claim.line, file.texts.length));
  const endLine = Math.max(line, Math.min(claim.endLine ?? line, file.texts.length));
  // A claim that points at a blank line or a brace is about the code around it.
  const margin = /[\p{L}\p{N}]/u.test(file.texts.slice(line - 1, endLine).join('')) ? 0 : NEIGHBOURS;
  const first = Math.max(1, line - margin);
  const length = Math.min(endLine + margin, file.texts.length) - first + 1;
  return {
    ...claim,
    line,
    endLine: endLine > line ? endLine : undefined,
    anchor: file.hashes[line - 1] ?? '',
    code: { offset: first - line, length, ...file.codeAt(first - 1, length) },
  };
}

/** The findings at the lines where their code stands now. Those whose code has changed are left out. */
export function relocateAll(findings: readonly Finding[], files: ReadonlyMap<string, FileLines>): Finding[] {
  return findings.flatMap((finding) => {
    const file = files.get(finding.file);
    if (!file) return finding.anchor === '' ? finding : [];
    const line = findAgain(finding, file);
    if (line === undefined) return [];
    return { ...finding, line, endLine: finding.endLine && finding.endLine + line - finding.line };
  });
}

function findAgain({ anchor, code, line }: Finding, file: FileLines): number | undefined {
  if (!code) return undefined;
  const copies = file.hashes.flatMap((hash, index) => {
    const found = hash === anchor && index + code.offset >= 0 && file.codeAt(index + code.offset, code.length);
    if (!found || found.hash !== code.hash) return [];
    return { line: index + 1, kinship: found.neighbours.filter((other) => code.neighbours.includes(other)).length };
  });
  return copies.sort(
    (first, second) => second.kinship - first.kinship || Math.abs(first.line - line) - Math.abs(second.line - line),
  )[0]?.line;
}

export function anchorOf(lineText: string): string {
  return sha256(lineText.trim()).slice(0, 16);
}
