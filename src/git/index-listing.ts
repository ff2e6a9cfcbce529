import { FILE_MODES, type PathChange } from '../model/change.ts';
import { LappingError } from '../model/error.ts';
import { listSome, sha256, unique } from '../model/text.ts';
import { parseRawDiff } from './path-changes.ts';
import type { Git } from './run-git.ts';

/** What an index holds, whatever is on disk. */
export interface IndexListing {
  hash: string;
  /** Looking at its files takes longer than starting git does. */
  isLarge: boolean;
  staged: PathChange[];
  assumedUnchanged: string[];
  skipped: string[];
  submodules: Set<string>;
  /** The blob of each of these paths that it holds. */
  idsOf(paths: readonly string[]): Map<string, string>;
}

/** Every row but that of a plain, merged file with no mark. */
const UNUSUAL_ROW = /(?:^|\0)(?!H 1[02]\d{4} \w+ 0\t)(\S) (\d+) \w+ (\d)\t([^\0]*)/g;

/** About 2,500 files. */
const LARGE_LISTING_BYTES = 256 * 1024;

export async function listIndex(git: Git, headTree: string): Promise<IndexListing> {
  const [output, staged] = await Promise.all([
    git.bytes(['ls-files', '-z', '--stage', '-v']),
    git.fields(['diff-index', '--cached', '-z', '--no-renames', '--ignore-submodules=none', headTree]),
  ]);
  const rows = output.toString('utf8').slice(0, -1);
  const unusual = Array.from(rows.matchAll(UNUSUAL_ROW), ([, tag = '', mode, stage, path = '']) => ({
    tag,
    mode,
    stage,
    path,
  }));
  const pathsWhere = (test: (entry: (typeof unusual)[number]) => boolean): string[] =>
    unusual.filter(test).map(({ path }) => path);

  const unmerged = unique(pathsWhere(({ stage }) => stage !== '0'));
  if (unmerged.length > 0) {
    throw new LappingError(
      `These files have unresolved conflicts: ${listSome(unmerged)}.`,
      'Resolve them and `git add` them, then run lapping again.',
    );
  }
  return {
    hash: sha256(rows),
    isLarge: output.length > LARGE_LISTING_BYTES,
    staged: parseRawDiff(staged),
    assumedUnchanged: pathsWhere(({ tag }) => tag === 'h'),
    skipped: pathsWhere(({ tag }) => tag.toUpperCase() === 'S'),
    submodules: new Set(pathsWhere(({ mode }) => mode === FILE_MODES.submodule)),
    idsOf: (paths) => new Map(rowsFor(rows.split('\0'), paths).map(({ path, id }) => [path, id])),
  };
}

export interface IndexRow {
  path: string;
  tag: string;
  mode: string;
  id: string;
  stage: string;
}

/** Reads the rows of `ls-files --stage -v`: all of them, or only those of some paths. */
export function rowsFor(rows: readonly string[], paths?: readonly string[]): IndexRow[] {
  const wanted = paths && new Set(paths);
  const found: IndexRow[] = [];
  for (const row of rows) {
    const tab = row.indexOf('\t');
    const path = row.slice(tab + 1);
    if (wanted && !wanted.has(path)) continue;
    const [tag = '', mode = '', id = '', stage = ''] = row.slice(0, tab).split(' ');
    found.push({ path, tag, mode, id, stage });
  }
  return found;
}
