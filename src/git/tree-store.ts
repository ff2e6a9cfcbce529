import { randomUUID } from 'node:crypto';
import { copyFileSync, existsSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { FILE_MODES, type PathChange, type TreeEntry } from '../model/change.ts';
import type { Environment } from '../process/environment.ts';
import { lstatIfPresent, makePrivateFolder } from '../process/files.ts';
import { collectBlobs } from './blobs.ts';
import { ObjectReader } from './object-reader.ts';
import { parseRawDiff, pathsOf, type TreeEdits } from './path-changes.ts';
import type { Repository } from './repository.ts';
import { type Git, NO_PROMPTS, nulTerminated } from './run-git.ts';

const EMPTY_TREES: Record<string, string> = {
  sha1: '4b825dc642cb6eb9a060e54bf8d69288fbee4904',
  sha256: '6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321',
};

/** From here on it is quicker to list a tree by how it differs from another. */
const LARGE_LISTING_FILES = 2000;

const FOLDER_MODE = '040000';

// A split index would write its shared half into the user's git directory.
const OWN_INDEX_SETTINGS = ['core.splitIndex=false', 'index.sparse=false', 'core.untrackedCache=false'].flatMap(
  (setting) => ['-c', setting],
);

/** The bare git directory through which commits are fetched into a store. */
export const FETCH_DIRECTORY = 'fetch.git';

interface PatchOptions {
  renames?: boolean;
  binary?: boolean;
}

/** Trees and blobs of our own. It reads the user's objects and writes only to its own directory. */
export class TreeStore {
  readonly git: Git;
  readonly objects: ObjectReader;
  readonly emptyTree: string;
  readonly objectsDir: string;
  /** Makes git see this store's objects, and as much history as was fetched into it. */
  readonly objectEnvironment: Environment;
  private readonly listings = new Map<string, Promise<Map<string, TreeEntry>>>();

  constructor(
    readonly repository: Repository,
    private readonly directory: string,
  ) {
    this.objectsDir = makePrivateFolder(join(directory, 'objects'));
    this.emptyTree = emptyTreeOf(repository);
    const fetched = join(directory, FETCH_DIRECTORY);
    this.objectEnvironment = {
      GIT_OBJECT_DIRECTORY: this.objectsDir,
      GIT_ALTERNATE_OBJECT_DIRECTORIES: alternates([repository.objectsDir]),
      ...(existsSync(fetched) && { GIT_SHALLOW_FILE: join(fetched, 'shallow') }),
    };
    // A partial clone fetches blobs as they are read.
    this.git = repository.git.with({ ...this.objectEnvironment, ...(existsSync(fetched) && NO_PROMPTS) }, [
      '-c',
      'core.sharedRepository=0600',
    ]);
    this.objects = new ObjectReader(this.git);
  }

  /** Lends a temporary index: a copy of the user's, or an empty one. */
  async withIndex<Result>(start: 'user' | 'empty', use: (git: Git, file: string) => Promise<Result>): Promise<Result> {
    const file = join(this.directory, `index-${randomUUID()}`);
    try {
      if (start === 'user') copyIndex(this.repository.indexFile, file);
      return await use(this.git.with({ GIT_INDEX_FILE: file }, OWN_INDEX_SETTINGS), file);
    } finally {
      rmSync(file, { force: true });
    }
  }

  async treeOf(commit: string | null): Promise<string> {
    if (commit === null) return this.emptyTree;
    return (await this.objects.ask(['rev-parse', `${commit}^{tree}`], [commit])).trimEnd();
  }

  entries(tree: string): Promise<Map<string, TreeEntry>> {
    const listing = this.listings.get(tree) ?? this.list(tree);
    this.listings.set(tree, listing);
    return listing;
  }

  private async list(tree: string): Promise<Map<string, TreeEntry>> {
    const [[knownTree, listing] = []] = this.listings;
    const known = await listing?.catch(() => undefined);
    if (knownTree && known && known.size > LARGE_LISTING_FILES) {
      const changes = await this.changes(knownTree, tree);
      // With a new path the order would have to be worked out, and git's own is the one to keep.
      if (changes.every(({ before }) => before)) return withChanges(known, changes);
    }
    const rows = await this.git.fields(['ls-tree', '-r', '-z', '--full-tree', tree]);
    const entries = new Map<string, TreeEntry>();
    for (const row of rows) {
      const tab = row.indexOf('\t');
      entries.set(row.slice(tab + 1), { mode: row.slice(0, 6), id: row.slice(tab - this.emptyTree.length, tab) });
    }
    return entries;
  }

  async changes(from: string, to: string, { renames = false } = {}): Promise<PathChange[]> {
    const all = await this.changesWithFolders(from, to);
    const changes = all.filter(({ before, after }) => (after ?? before)?.mode !== FOLDER_MODE);
    const mayRename = renames && changes.some(({ before }) => !before) && changes.some(({ after }) => !after);
    if (!mayRename) return changes;
    return parseRawDiff(await this.git.fields(['diff-tree', '-r', '-z', ...diffFlags(true), from, to]));
  }

  /** A folder that takes a file's place is a change of its own, beside the file's removal. */
  async changesWithFolders(from: string, to: string): Promise<PathChange[]> {
    if (from === to) return [];
    const output = await this.objects.ask(['diff-tree', '-r', '-t', '-z', ...diffFlags(false), from, to], [from, to]);
    return parseRawDiff(output.split('\0').slice(0, -1));
  }

  async changedPaths(from: string, to: string): Promise<string[]> {
    return pathsOf(await this.changes(from, to));
  }

  /** The renames that each of these commits makes, in their order. */
  renamesIn(commits: readonly string[]): Promise<PathChange[]> {
    return this.changesIn(commits, ['--diff-filter=R', ...diffFlags(true)]);
  }

  /** What each of these commits changes, merges aside. */
  async changesIn(commits: readonly string[], flags = diffFlags(false)): Promise<PathChange[]> {
    if (commits.length === 0) return [];
    const args = ['diff-tree', '--stdin', '--no-commit-id', '-r', '-z', ...flags];
    return parseRawDiff(await this.git.fields(args, { input: `${commits.join('\n')}\n` }));
  }

  async patch(from: string, to: string, options: PatchOptions = {}): Promise<Buffer> {
    return from === to ? Buffer.alloc(0) : this.git.bytes(patchCommand(from, to, options));
  }

  /** The same patch as it comes, so that the reader can stop at a limit. */
  async *patchChunks(from: string, to: string, options: PatchOptions = {}): AsyncGenerator<Buffer> {
    if (from !== to) yield* this.git.chunks(patchCommand(from, to, options));
  }

  async edit(tree: string, edits: TreeEdits): Promise<string> {
    if (edits.size === 0) return tree;
    return this.withIndex('empty', async (git) => {
      await git.bytes(['read-tree', '--no-sparse-checkout', tree]);
      await this.editIndex(git, edits);
      return writeTree(git);
    });
  }

  async editIndex(git: Git, edits: TreeEdits): Promise<void> {
    if (edits.size === 0) return;
    const absent = { mode: '0', id: '0'.repeat(this.emptyTree.length) };
    // Removals go first, so that a file can take the place of a folder.
    const rows = [...edits]
      .sort(([, first], [, second]) => Number(first !== null) - Number(second !== null))
      .map(([path, entry]) => `${(entry ?? absent).mode} ${(entry ?? absent).id}\t${path}`);
    await git.bytes(['update-index', '--add', '--replace', '-z', '--index-info'], { input: nulTerminated(rows) });
  }

  async sizes(ids: readonly string[]): Promise<Map<string, number>> {
    if (ids.length === 0) return new Map();
    const output = await this.git.line(['cat-file', '--batch-check=%(objectsize)'], { input: `${ids.join('\n')}\n` });
    return new Map(output.split('\n').map((size, index) => [ids[index] ?? '', Number(size)]));
  }

  read(id: string): Promise<Buffer> {
    return this.git.bytes(['cat-file', 'blob', id]);
  }

  readMany(ids: readonly string[]): Promise<Map<string, Buffer>> {
    return collectBlobs(this.git, ids);
  }

  /** The text of some files of a tree. Paths that it does not hold are left out. */
  async readTexts(tree: string, paths: readonly string[]): Promise<Map<string, string>> {
    const texts = new Map<string, string>();
    for await (const [path, text] of this.eachText(tree, paths)) texts.set(path, text);
    return texts;
  }

  /** As `readTexts`, one file at a time. */
  async *eachText(tree: string, paths: readonly string[]): AsyncGenerator<[path: string, text: string]> {
    const entries = await this.entries(tree);
    const found = paths.flatMap((path) => {
      const entry = entries.get(path);
      return entry && entry.mode !== FILE_MODES.submodule ? [{ path, id: entry.id }] : [];
    });
    let index = 0;
    for await (const content of this.objects.contents(found.map(({ id }) => id)))
      yield [found[index++]?.path ?? '', content.toString('utf8')];
  }

  /** Stores contents unconverted, with one git process, and gives their ids in order. */
  async writeMany(contents: readonly Buffer[]): Promise<string[]> {
    if (contents.length === 0) return [];
    const folder = makePrivateFolder(join(this.directory, `blobs-${randomUUID()}`));
    try {
      const files = contents.map((content, index) => {
        const file = join(folder, String(index));
        writeFileSync(file, content, { mode: 0o600 });
        return `${quoted(file)}\n`;
      });
      const ids = await this.git.line(['hash-object', '-w', '--no-filters', '--stdin-paths'], {
        input: files.join(''),
      });
      return ids.split('\n');
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  }

  /** With `path`, the content is converted as `git add` would convert that file. */
  write(content: Buffer, path?: string): Promise<string> {
    const conversion = path === undefined ? '--no-filters' : `--path=${path}`;
    return this.git.line(['hash-object', '-w', '--stdin', conversion], { input: content });
  }

  /** A three-way merge of file contents; undefined on a conflict. */
  async mergeContent(base: Buffer, ours: Buffer, theirs: Buffer): Promise<Buffer | undefined> {
    const files = [ours, base, theirs].map((content) => {
      const file = join(this.directory, `merge-${randomUUID()}`);
      writeFileSync(file, content, { mode: 0o600 });
      return file;
    });
    try {
      const result = await this.git.attempt(['merge-file', '--stdout', '--quiet', ...files]);
      return result.exitCode === 0 ? result.stdout : undefined;
    } finally {
      for (const file of files) rmSync(file, { force: true });
    }
  }
}

export function emptyTreeOf({ objectFormat }: Pick<Repository, 'objectFormat'>): string {
  return EMPTY_TREES[objectFormat] ?? '';
}

/** Copies an index, if there is one. Git rereads files that are as new as the index, and a later time would hide an edit from the same second. */
export function copyIndex(from: string, to: string): void {
  const stats = lstatIfPresent(from);
  if (!stats) return;
  copyFileSync(from, to);
  const seconds = Math.floor(stats.mtimeMs / 1000);
  utimesSync(to, seconds, seconds);
}

function withChanges(entries: ReadonlyMap<string, TreeEntry>, changes: readonly PathChange[]): Map<string, TreeEntry> {
  const changed = new Map(entries);
  for (const { path, after } of changes) {
    if (after) changed.set(path, after);
    else changed.delete(path);
  }
  return changed;
}

/** A partial clone lacks the blobs outside its sparse cone. */
export function writeTree(git: Git): Promise<string> {
  return git.line(['write-tree', '--missing-ok']);
}

/** Quoted, because the list is split at colons. */
export function alternates(directories: readonly string[]): string {
  return directories.map(quoted).join(':');
}

export function quoted(path: string): string {
  return `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
}

/** Plumbing with pinned flags, so that neither settings nor attributes change the text or run a program. */
function patchCommand(from: string, to: string, { renames = true, binary = false }: PatchOptions): string[] {
  const flags = ['--no-ext-diff', '--no-textconv', '--no-color', '--src-prefix=a/', '--dst-prefix=b/', '-U3'];
  return ['diff-tree', '-r', '-p', binary ? '--binary' : '--text', ...flags, ...diffFlags(renames), from, to];
}

function diffFlags(renames: boolean): string[] {
  return [renames ? '--find-renames' : '--no-renames', '--ignore-submodules=none'];
}
