import type { Claim, Finding } from '../model/finding.ts';
import type { FileLines } from './file-lines.ts';

export { normalizePath } from './normalize-path.ts';

export type LocatedClaim = Claim & Pick<Finding, 'anchor' | 'code'>;

const MARGIN_LINES = 3;

/** Keeps a claim's lines inside its file. A file that does not exist is left for the verifier to refute. */
export function locate(claim: Claim, file: FileLines | undefined): LocatedClaim {
  if (file === undefined) return { ...claim, anchor: '' };
  const line = Math.max(1, Math.min(claim.line, file.texts.length));
  const endLine = Math.max(line, Math.min(claim.endLine ?? line, file.texts.length));
  // A claim that points at a blank line or a brace is about the code around it.
  const margin = /[\p{L}\p{N}]/u.test(file.texts.slice(line - 1, endLine).join('')) ? 0 : MARGIN_LINES;
  const first = Math.max(1, line - margin);
  const length = Math.min(endLine + margin, file.texts.length) - first + 1;
  return {
    ...claim,
    line,
    endLine: endLine > line ? endLine : undefined,
    anchor: file.hashes[line - 1] ?? '',
    code: {
      offset: first - line,
      length,
      hash: file.hashOf(first - 1, length),
      neighbours: file.neighboursOf(first - 1, length),
      owner: file.ownerOf(line - 1),
      guards: file.guardsOf(first - 1, length),
    },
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

function findAgain({ anchor, code, line, standing }: Finding, file: FileLines): number | undefined {
  if (!code) return file.hashes[line - 1] === anchor ? line : undefined;
  // "It cannot happen" often rests on a test further up, and falls with it.
  const isExplainedAway = standing.isDoubtful || (standing.status === 'rejected' && !standing.isUsersChoice);
  const copies = file.hashes.flatMap((hash, index) => {
    const start = index + code.offset;
    if (hash !== anchor || start < 0 || file.hashOf(start, code.length) !== code.hash) return [];
    if (file.ownerOf(index) !== code.owner) return [];
    const guards = isExplainedAway ? file.guardsOf(start, code.length) : code.guards;
    const kinship = file.neighboursOf(start, code.length).filter((other) => code.neighbours.includes(other)).length;
    return code.guards.every((guard) => guards.includes(guard)) ? { line: index + 1, kinship } : [];
  });
  return copies.sort(
    (first, second) => second.kinship - first.kinship || Math.abs(first.line - line) - Math.abs(second.line - line),
  )[0]?.line;
}
