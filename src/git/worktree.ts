import { fstatSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import type { PathChange } from '../model/change.ts';
import { parentsOf } from '../model/paths.ts';
import { unique } from '../model/text.ts';
import { lstatIfPresent } from '../process/files.ts';
import { type IndexListing, listIndex } from './index-listing.ts';
import type { Repository } from './repository.ts';
import { type Git, gitFailure, nulTerminated } from './run-git.ts';

export interface DirtyPath {
  path: string;
  isUntracked: boolean;
  /** Undefined when the path is gone, or something that git cannot store is in its place. */
  stats: Stats | undefined;
}

/** What differs from HEAD, by name and size only: no content has been stored yet. */
export interface WorktreeListing {
  indexHash: string;
  /** The blobs that the index has for these paths. */
  indexIds: IndexListing['idsOf'];
  staged: PathChange[];
  dirty: DirtyPath[];
  nestedRepositories: string[];
  assumedUnchanged: string[];
  /** Tracked, but not on disk: outside a sparse checkout. */
  absent: string[];
}

/** `git` must be bound to a temporary index, since assume-unchanged marks are cleared in it. */
export async function listWorktree(git: Git, headTree: string, known?: IndexListing): Promise<WorktreeListing> {
  const { hash, isLarge, idsOf, staged, assumedUnchanged, skipped, submodules } =
    known ?? (await listIndex(git, headTree));
  if (assumedUnchanged.length > 0) {
    await git.bytes(['update-index', '--no-assume-unchanged', '-z', '--stdin'], {
      input: nulTerminated(assumedUnchanged),
    });
  }

  const [modified, others] = await listDifferences(git, isLarge);
  const untracked = others.filter((path) => !path.endsWith('/'));
  const untrackedSet = new Set(untracked);
  const describe = (path: string): DirtyPath => {
    // A folder that became a symlink still resolves, but what was in it is gone.
    const isBehindFile = parentsOf(path).some((parent) => untrackedSet.has(parent));
    const stats = isBehindFile ? undefined : lstatIfPresent(join(git.cwd, path));
    const isStorable = stats?.isFile() || stats?.isSymbolicLink() || (stats?.isDirectory() && submodules.has(path));
    return { path, isUntracked: untrackedSet.has(path), stats: isStorable ? stats : undefined };
  };
  return {
    indexHash: hash,
    indexIds: idsOf,
    staged,
    dirty: unique([...modified, ...untracked]).map(describe),
    nestedRepositories: others.filter((path) => path.endsWith('/')).map((path) => path.slice(0, -1)),
    assumedUnchanged,
    absent: skipped.filter((path) => !lstatIfPresent(join(git.cwd, path))),
  };
}

async function listDifferences(git: Git, isLarge: boolean): Promise<[modified: string[], others: string[]]> {
  const tracked = ['--modified', '--deleted'];
  const untracked = ['--others', '--exclude-standard'];
  const list = (flags: string[]): Promise<string[]> => git.fields(['ls-files', '-z', '-t', ...flags]);
  const rows = (await Promise.all((isLarge ? [tracked, untracked] : [[...tracked, ...untracked]]).map(list))).flat();
  const paths = (isOther: boolean): string[] =>
    rows.flatMap((row) => (row.startsWith('? ') === isOther ? row.slice(2) : []));
  return [paths(false), paths(true)];
}

/** True for the file that lapping's own output is redirected to, which grows for as long as the run goes on. */
export function isOwnOutput(stats: Stats | undefined): boolean {
  return [1, 2].some((descriptor) => {
    const output = fstatSync(descriptor);
    return output.isFile() && output.ino === stats?.ino && output.dev === stats.dev;
  });
}

export interface WorktreeStatus {
  /** Ignored folders end in a slash. */
  ignored: string[];
  dirtySubmodules: string[];
}

export async function readStatus(repository: Repository): Promise<WorktreeStatus> {
  const flags = ['--ignored=matching', '--untracked-files=normal', '--ignore-submodules=none', '--no-renames'];
  const rows = await repository.git.fields(['status', '--porcelain=v2', '-z', ...flags]);
  return {
    ignored: rows.filter((row) => row.startsWith('! ')).map((row) => row.slice(2)),
    dirtySubmodules: rows.filter((row) => /^1 .. S.(M.|.U) /.test(row)).map((row) => row.split(' ').slice(8).join(' ')),
  };
}

/** The value of one attribute for each path that has it. */
export async function readAttribute(
  { git }: Pick<Repository, 'git'>,
  name: string,
  paths: readonly string[],
  flags: readonly string[] = [],
): Promise<Map<string, string>> {
  const values = new Map<string, string>();
  if (paths.length === 0) return values;
  const fields = await git.fields(['check-attr', ...flags, '-z', '--stdin', name], { input: nulTerminated(paths) });
  for (let index = 0; index < fields.length; index += 3) {
    const [path = '', , value = ''] = fields.slice(index, index + 3);
    if (!['unspecified', 'unset', 'false'].includes(value)) values.set(path, value);
  }
  return values;
}

export async function findIgnored({ git, root }: Repository, paths: readonly string[]): Promise<Set<string>> {
  // Git gives up at a path beyond a link, so the link answers for it. `./` keeps a leading colon from being magic.
  const isLink = (folder: string): boolean => lstatIfPresent(join(root, folder))?.isSymbolicLink() ?? false;
  const asked = paths.map((path) => `./${parentsOf(path).find(isLink) ?? path}`);
  // Without the index, a path inside a submodule is no error.
  const args = ['check-ignore', '--no-index', '-z', '--stdin'];
  const { exitCode, stdout, stderr } = await git.attempt(args, { input: nulTerminated(asked) });
  if (exitCode !== 0 && exitCode !== 1) throw gitFailure(args[0], stderr);
  const ignored = new Set(stdout.toString('utf8').split('\0').filter(Boolean));
  return new Set(paths.filter((_, index) => ignored.has(asked[index] ?? '')));
}

/** The files that differ from the user's index. */
export function listModified({ git, indexFile }: Repository): Promise<string[]> {
  return git.fields(['ls-files', '-z', '--modified'], { env: { GIT_INDEX_FILE: indexFile } });
}

export function listTracked(git: Git): Promise<string[]> {
  return git.fields(['ls-files', '-z']);
}

/** `paths` has every file that git does not ignore, tracked or not. In `ignored`, a folder stands for all in it. */
export async function listProjectPaths(git: Git): Promise<Record<'paths' | 'ignored', string[]>> {
  const list = (...flags: string[]): Promise<string[]> =>
    git.fields(['ls-files', '-z', '--others', '--exclude-standard', ...flags]);
  const [paths, ignored] = await Promise.all([list('--cached'), list('--ignored', '--directory')]);
  return { paths, ignored };
}
