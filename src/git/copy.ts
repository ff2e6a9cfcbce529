import { randomUUID } from 'node:crypto';
import { readdirSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { allEnded } from '../model/all-ended.ts';
import { FILE_MODES, type PathChange } from '../model/change.ts';
import { isOutOfSpace, LappingError } from '../model/error.ts';
import { isToolCachePath } from '../model/path-kinds.ts';
import type { PathMatcher } from '../model/paths.ts';
import { pickVariables } from '../process/environment.ts';
import { lstatIfPresent, makePrivateFolder, readBytesIfPresent, writePrivateFile } from '../process/files.ts';
import { collectBlobs } from './blobs.ts';
import { sweepCopy } from './copy-sweep.ts';
import { Watermark } from './copy-watermark.ts';
import { fillInShares } from './fill-in-shares.ts';
import { fetchMissingBlobs } from './keep-objects.ts';
import { MAX_CHANGED_FILES, MAX_FIX_BYTES, megabytes } from './limits.ts';
import { parseRawDiff } from './path-changes.ts';
import { Git } from './run-git.ts';
import { alternates, type TreeStore, writeTree } from './tree-store.ts';
import { withoutPaths } from './without-paths.ts';

/** From here on, looking at every file takes longer than starting git does. */
export const LARGE_COPY_FILES = 2000;

const COPY_SETTINGS = [
  'core.symlinks=false',
  'core.autocrlf=false',
  'core.quotePath=false',
  'core.hooksPath=/dev/null',
  'checkout.workers=0',
  `checkout.thresholdForParallelism=${LARGE_COPY_FILES}`,
];

export interface CopyEdits {
  changes: PathChange[];
  /** What was done that no tree can hold: a new `.git`, a removed copy, a flood of files. */
  oddities: string[];
  /** False when `changes` could not be taken, so nothing in the copy can be used. */
  isMeasured: boolean;
  /** The tree that the copy holds now. */
  tree: string;
}

/**
 * The plain folder that agents work in. It is measured by a git directory of ours that lies outside it and
 * reads none of the user's settings, so nothing written in the copy can run or hide anything.
 */
export class Copy {
  private readonly git: Git;
  private readonly gitDir: string;
  /** Undefined until the folder has been filled, and whenever it has to be made anew. */
  private given: string | undefined;
  /** The files of `given`, and our index as we last left it with exactly that tree. */
  private laidOut?: { isGiven: PathMatcher; index: Buffer | undefined };
  /** The last tree that was worked out for agents, and from what. */
  private shown?: { recipe: string; tree: string };
  /** Only for a large copy, and only until something is found to have changed. */
  private watermark?: Watermark;

  constructor(
    readonly directory: string,
    private readonly store: TreeStore,
  ) {
    this.gitDir = join(dirname(directory), 'measure');
    const env = {
      ...pickVariables((name) => name === 'PATH'),
      LC_ALL: 'C',
      GIT_CONFIG_GLOBAL: '/dev/null',
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_ATTR_NOSYSTEM: '1',
    };
    this.git = new Git(dirname(directory), env);
  }

  private get bound(): Git {
    const objects = alternates([this.store.objectsDir, this.store.repository.objectsDir]);
    return this.git.with({ GIT_ALTERNATE_OBJECT_DIRECTORIES: objects }, [
      ...['-C', this.directory, `--git-dir=${this.gitDir}`, `--work-tree=${this.directory}`],
      ...COPY_SETTINGS.flatMap((setting) => ['-c', setting]),
    ]);
  }

  /** The snapshot after one call may then stand for the snapshot before the next. */
  get wasJustIntact(): boolean {
    return this.watermark?.wasJustUntouched === true;
  }

  /** Makes the folder hold `tree`, less what agents must not have. Only what differs is written. */
  async give(tree: string, isWithheld: PathMatcher): Promise<void> {
    const removals = new Set<string>();
    const entries = await this.store.entries(tree);
    for (const [path, { mode }] of entries) {
      if (mode === FILE_MODES.submodule || isWithheld(path)) removals.add(path);
    }
    const recipe = [tree, ...removals].join('\0');
    if (this.shown?.recipe !== recipe) this.shown = { recipe, tree: await withoutPaths(this.store, tree, removals) };
    const visible = this.shown.tree;
    const found = this.given === undefined ? undefined : await this.measure();
    if (found?.isMeasured && found.tree === visible && this.given === visible) return;
    // Without the files' times, git would write every one of them again.
    if (this.watermark) await this.areGivenFilesIntact();
    this.laidOut = undefined;
    this.watermark = undefined;
    await allEnded([found?.isMeasured ? undefined : this.create(), fetchMissingBlobs(this.store, visible)]);
    const isGiven = (path: string): boolean => entries.has(path) && !removals.has(path);
    const isLargeAndNew = !found?.isMeasured && entries.size > LARGE_COPY_FILES;
    if (
      !isLargeAndNew ||
      !(await fillInShares(this.bound, this.directory, visible, [...entries.keys()].filter(isGiven)))
    )
      await this.bound.bytes(['read-tree', '--reset', '-u', '--no-recurse-submodules', visible]);
    this.given = visible;
    this.laidOut = { isGiven, index: this.readIndex() };
    // Not over a copy that has been in use, where git would leave the empty folders and pipes that it cannot see.
    if (isLargeAndNew) this.watermark = await Watermark.set(this.directory);
  }

  private readIndex(): Buffer | undefined {
    const file = join(this.gitDir, 'index');
    return lstatIfPresent(file)?.isFile() ? readBytesIfPresent(file) : undefined;
  }

  /**
   * Whether git finds every given file as it was given. It rereads those that are as new as the index, and a
   * refresh, unlike a listing, then saves the index, so that they need not be read after each call.
   */
  private async areGivenFilesIntact(): Promise<boolean> {
    const { laidOut } = this;
    if (!laidOut?.index || !this.readIndex()?.equals(laidOut.index)) return false;
    const { exitCode } = await this.bound.attempt(['update-index', '--refresh']);
    laidOut.index = exitCode === 0 ? this.readIndex() : undefined;
    return exitCode === 0;
  }

  private async create(): Promise<void> {
    // Moved aside, not deleted: a large tree takes long to delete, and goes with the work directory anyway.
    for (const folder of [this.directory, this.gitDir]) {
      if (lstatIfPresent(folder)) renameSync(folder, join(dirname(folder), `discarded-${randomUUID()}`));
    }
    makePrivateFolder(this.directory);
    const format = `--object-format=${this.store.repository.objectFormat}`;
    await this.git.bytes(['init', '--quiet', '--bare', '--template=', format, this.gitDir]);
    // This outranks any .gitattributes in the copy: bytes go in and come out unconverted.
    writePrivateFile(
      join(this.gitDir, 'info', 'attributes'),
      '* -text -filter -ident -working-tree-encoding !eol !diff\n',
    );
  }

  /** The difference between what the copy was given and what it holds now. */
  async measure(): Promise<CopyEdits> {
    const given = this.given ?? this.store.emptyTree;
    if (await this.watermark?.isUntouched()) return { changes: [], oddities: [], isMeasured: true, tree: given };
    this.watermark = undefined;
    const unmeasured = (oddity: string): CopyEdits => {
      this.given = undefined;
      this.laidOut = undefined;
      return { changes: [], oddities: [oddity], isMeasured: false, tree: given };
    };
    if (!lstatIfPresent(this.directory)?.isDirectory()) return unmeasured('removed or replaced the copy');
    const [isIntact, { gitFolders, hasOthers }] = await Promise.all([
      this.areGivenFilesIntact(),
      // Put off until git has been started, so that the two go side by side.
      setImmediate().then(() => sweepCopy(this.directory, this.laidOut?.isGiven)),
    ]);
    const oddities = gitFolders.map((path) => `created ${path}`);
    if (isIntact && !hasOthers) return { changes: [], oddities, isMeasured: true, tree: given };
    try {
      const dirty = new Set(await this.bound.fields(['ls-files', '-z', '--modified', '--deleted', '--others']));
      const bytes = [...dirty].reduce((sum, path) => sum + (lstatIfPresent(join(this.directory, path))?.size ?? 0), 0);
      if (dirty.size > MAX_CHANGED_FILES || bytes > MAX_FIX_BYTES) {
        const limit = `${MAX_CHANGED_FILES} files and ${megabytes(MAX_FIX_BYTES)} MB`;
        return unmeasured(`changed ${dirty.size} files, ${megabytes(bytes)} MB in all; the limit is ${limit}`);
      }
      if (dirty.size > 0) await this.bound.bytes(['add', '--all', '--force']);
      const tree = await writeTree(this.bound);
      const changes =
        tree === given ? [] : parseRawDiff(await this.bound.fields(['diff-tree', '-r', '-z', given, tree]));
      return {
        changes: changes.filter(({ path, before }) => before || !isToolCachePath(path)),
        oddities,
        isMeasured: true,
        tree,
      };
    } catch (error) {
      // A full disk is not the agent's doing.
      if (!(error instanceof LappingError) || isOutOfSpace(error.message)) throw error;
      return unmeasured(`left files that git cannot read (${error.message})`);
    }
  }

  /** The files' time of last change, by which `touchedSince` sees even an edit that was taken back. */
  stamps(): Map<string, number> {
    const names = readdirSync(this.directory, { recursive: true, encoding: 'utf8' });
    return new Map(
      names.flatMap((name) => {
        const stats = lstatIfPresent(join(this.directory, name));
        return stats?.isFile() ? [[name, stats.ctimeMs]] : [];
      }),
    );
  }

  touchedSince(stamps: ReadonlyMap<string, number>): string[] {
    return [...stamps].flatMap(([name, time]) =>
      lstatIfPresent(join(this.directory, name))?.ctimeMs === time ? [] : name,
    );
  }

  /** What these changes wrote, by blob. */
  readWritten(changes: readonly PathChange[]): Promise<Map<string, Buffer>> {
    return collectBlobs(
      this.bound,
      changes.flatMap(({ after }) => after?.id ?? []),
    );
  }

  async patch(edits: CopyEdits): Promise<string> {
    if (edits.changes.length === 0 || this.given === undefined) return '';
    return this.bound.line(['diff-tree', '-r', '-p', '--no-color', this.given, edits.tree]);
  }
}
