import type { Hunk } from '../diff/hunks.ts';
import type { Finding } from '../model/finding.ts';
import type { Fix } from '../model/fix.ts';
import { isTestPath } from '../model/path-kinds.ts';

/** The smallest part of a fix that can be kept or dropped. Without a hunk it is the whole file. */
export interface Piece {
  path: string;
  hunk?: Hunk;
}

export interface FixPart {
  findings: Finding[];
  pieces: Piece[];
}

function filesOf(finding: Finding, filesById: Fix['filesById']): string[] {
  return [finding.file, ...(filesById[finding.id] ?? [])];
}

/** The findings that the fixer claims, but for which it can have edited nothing: every edited file is another's. */
export function findUntouched(
  claimed: readonly Finding[],
  batch: readonly Finding[],
  edited: readonly string[],
  filesById: Fix['filesById'],
): Finding[] {
  const spokenFor = new Set(batch.flatMap((finding) => filesOf(finding, filesById)));
  if (edited.some((path) => !spokenFor.has(path))) return [];
  return claimed.filter((finding) => !filesOf(finding, filesById).some((path) => edited.includes(path)));
}

/** Splits a batch's patch by finding, going by file and nearest line. Findings that cannot be told apart share a part. */
export function splitByFinding(
  pieces: readonly Piece[],
  findings: readonly Finding[],
  filesById: Fix['filesById'],
): FixPart[] {
  let parts: FixPart[] = findings.map((finding) => ({ findings: [finding], pieces: [] }));
  const assign = (owners: readonly Finding[], owned: Piece[]): void => {
    const joined = parts.filter((part) => part.findings.some((finding) => owners.includes(finding)));
    const part = {
      findings: joined.flatMap((each) => each.findings),
      pieces: [...joined.flatMap((each) => each.pieces), ...owned],
    };
    parts = parts.flatMap((each) => (each === joined[0] ? part : joined.includes(each) ? [] : each));
  };

  const unowned: Piece[] = [];
  for (const piece of pieces) {
    const owners = ownersOf(piece, findings, filesById);
    if (owners.length > 0) assign(owners, [piece]);
    else unowned.push(piece);
  }
  for (const finding of findings) {
    const inFile = pieces.filter(({ path }) => path === finding.file);
    const [closest] = nearest(inFile, (piece) => distance(finding, piece));
    const hasPieces = parts.some((part) => part.findings.includes(finding) && part.pieces.length > 0);
    const sharing = parts.find((part) => closest && part.pieces.includes(closest));
    if (!hasPieces && sharing) assign([finding, ...sharing.findings], []);
  }
  // What is left, such as a test, belongs to those with nothing else, or could belong to any.
  const emptyHanded = parts.flatMap((part) => (part.pieces.length === 0 ? part.findings : []));
  if (unowned.length > 0 && emptyHanded.length > 0) assign(emptyHanded, unowned);
  else if (unowned.length > 0 || emptyHanded.length > 0) assign(findings, unowned);
  return parts;
}

/**
 * Splits a batch's patch into parts that can each be applied without the others. An edit away from every finding, such
 * as an import, may serve several of them, so then the findings in one file stay together.
 */
export function splitIntoPatches(
  pieces: readonly Piece[],
  findings: readonly Finding[],
  filesById: Fix['filesById'],
): FixPart[] {
  const isAtOneFinding = (piece: Piece): boolean =>
    findings.filter((finding) => finding.file === piece.path && distance(finding, piece) === 0).length === 1;
  const shared = new Set(pieces.flatMap((piece) => (isAtOneFinding(piece) ? [] : piece.path)));
  const coarse = [...pieces.filter(({ path }) => !shared.has(path)), ...[...shared].map((path) => ({ path }))];
  return splitByFinding(coarse, findings, filesById).map((part) => ({
    ...part,
    pieces: part.pieces.flatMap((piece) =>
      shared.has(piece.path) ? pieces.filter(({ path }) => path === piece.path) : piece,
    ),
  }));
}

/** The findings that a piece is for: the nearest in its file, and those for which the fixer named that file. */
export function ownersOf(piece: Piece, findings: readonly Finding[], filesById: Fix['filesById']): Finding[] {
  const here = findings.filter(({ file }) => file === piece.path);
  const declared = findings.filter((finding) => !here.includes(finding) && filesById[finding.id]?.includes(piece.path));
  return [...nearest(here, (finding) => distance(finding, piece)), ...declared];
}

export type SortedByEdits = Record<'edited' | 'untouched' | 'unclear', Finding[]>;

/**
 * A person does not say which edit is for which finding. A finding is `edited` when an edit is at its lines or nearer
 * to it than to any other, and `untouched` when every edit is in another finding's file.
 */
export function sortByEdits(pieces: readonly Piece[], findings: readonly Finding[]): SortedByEdits {
  const owners = new Set(pieces.flatMap((piece) => ownersOf(piece, findings, {})));
  const edited = findings.filter(
    (finding) =>
      owners.has(finding) || pieces.some((piece) => piece.path === finding.file && distance(finding, piece) === 0),
  );
  const sources = pieces.flatMap(({ path }) => (isTestPath(path) && edited.length > 0 ? [] : path));
  const untouched = findUntouched(findings, findings, sources, {}).filter((finding) => !edited.includes(finding));
  return {
    edited,
    untouched,
    unclear: findings.filter((finding) => !edited.includes(finding) && !untouched.includes(finding)),
  };
}

function distance({ line, endLine = line }: Finding, { hunk }: Piece): number {
  return hunk ? Math.max(0, hunk.oldStart - endLine, line - (hunk.oldStart + hunk.oldLines - 1)) : 0;
}

function nearest<Item>(items: readonly Item[], distanceOf: (item: Item) => number): Item[] {
  const least = Math.min(...items.map(distanceOf));
  return items.filter((item) => distanceOf(item) === least);
}
