import { copyFileSync, readlinkSync, type Stats, symlinkSync } from 'node:fs';
import { dirname, join, posix, resolve } from 'node:path';
import { FILE_MODES, isRegularFile, type TreeEntry } from '../model/change.ts';
import { isSourcePath } from '../model/path-kinds.ts';
import { isWithin, parentsOf, relativeInside } from '../model/paths.ts';
import type { StandIns } from '../model/stand-ins.ts';
import { listIfPresent, lstatIfPresent, makePrivateFolder, writePrivateFile } from '../process/files.ts';
import type { History } from './history.ts';
import { findRangeEdits, type RangeEdits, type ReviewedCommits } from './range-edits.ts';
import { headCommit } from './repository.ts';
import type { TreeStore } from './tree-store.ts';

const MAX_LINKS = 40;
const MAX_VERSION_BYTES = 1024 * 1024;

/** Lays out the base's version of the files that steer a review, where the working tree has the author's. */
export class BaseFiles implements StandIns {
  /** The paths that were taken from the base. */
  readonly taken = new Set<string>();
  private readonly layouts = new Map<string, string>();
  private readonly root: string;
  readonly baseName: string;

  private constructor(
    private readonly store: TreeStore,
    private readonly edits: RangeEdits,
    private readonly folders: { texts: string; scripts: string },
    private readonly base: ReviewedCommits['base'],
  ) {
    this.baseName = base.name;
    this.root = store.repository.root;
  }

  static async open(
    store: TreeStore,
    history: History,
    commits: ReviewedCommits,
    folders: BaseFiles['folders'],
  ): Promise<BaseFiles> {
    return new BaseFiles(store, await findRangeEdits(store, history, commits), folders, commits.base);
  }

  async isTouched(file: string): Promise<boolean> {
    const { path, passed } = await this.follow(file);
    return passed.length > 0 || (path !== undefined && this.edits.versions.has(path));
  }

  async forText(file: string): Promise<string | undefined> {
    const { path, target, passed } = await this.follow(file);
    for (const each of passed) this.taken.add(each);
    if (passed.length === 0) return undefined;
    if (path === undefined || !this.isBehindEdit(path)) return target;
    const standIn = join(this.folders.texts, path);
    await this.write(standIn, this.edits.inCheckout.get(path));
    return standIn;
  }

  /** A script loads what lies beside it, so its folder comes from the base too. At the root, that is the source files. */
  async forScript(file: string): Promise<string | undefined> {
    const { path, target, passed } = await this.follow(file);
    for (const each of passed) this.taken.add(each);
    if (path === undefined) return passed.length > 0 ? target : undefined;
    if (!this.isBehindEdit(path) && !kindOf(target)?.isFile())
      return this.edits.versions.has(path) ? target : undefined;
    const folder = posix.dirname(path);
    const isBeside = (other: string): boolean =>
      other === path || (folder === '.' ? !other.includes('/') && isSourcePath(other) : isWithin(other, folder));
    const edited = [...this.edits.inCheckout.keys()].filter(isBeside);
    if (edited.length === 0 && !this.isBehindEdit(path)) return passed.length > 0 ? target : undefined;
    for (const each of edited) this.taken.add(each);
    const layout = this.layouts.get(path) ?? join(this.folders.scripts, String(this.layouts.size));
    if (!this.layouts.has(path)) await this.layOut(layout, path, isBeside);
    this.layouts.set(path, layout);
    return join(layout, path);
  }

  async versionsOf(file: string): Promise<{ checkedOut?: string; contents: Buffer[] }> {
    const { path = '', target } = await this.follow(file);
    const sizes = await this.store.sizes([...(this.edits.versions.get(path) ?? [])].flatMap((id) => id ?? []));
    const contents = await this.store.readMany(
      [...sizes].flatMap(([id, size]) => (size <= MAX_VERSION_BYTES ? id : [])),
    );
    const isPlain = [...parentsOf(path), path].every(
      (each) => !lstatIfPresent(join(this.root, each))?.isSymbolicLink(),
    );
    return { checkedOut: isPlain ? target : undefined, contents: [...contents.values()] };
  }

  /** The range replaced the path, or put a link, a file or a submodule's commit in the place of a folder above it. */
  private isBehindEdit(path: string): boolean {
    return [...parentsOf(path), path].some((each) => this.edits.inCheckout.has(each));
  }

  /** Where a file's links lead without the range's edits, and the edits that lie on the way. */
  private async follow(file: string): Promise<{ path?: string; target: string; passed: string[] }> {
    const passed: string[] = [];
    let target = file;
    for (let links = 0; ; links++) {
      const path = relativeInside(this.root, target);
      if (path === undefined) return { target, passed };
      let next: string | undefined;
      for (const step of [...parentsOf(path), path]) {
        await this.noticeOtherSpelling(step);
        if (this.edits.inCheckout.has(step)) passed.push(step);
        const link = await this.readLink(step);
        if (link === undefined) continue;
        next = resolve(this.root, dirname(step), link, `.${path.slice(step.length)}`);
        break;
      }
      if (next === undefined || links === MAX_LINKS) return { path, target, passed };
      target = next;
    }
  }

  /** Where the file system ignores case, the author's `.Lapping.jsonc` is read as `.lapping.jsonc`. */
  private async noticeOtherSpelling(path: string): Promise<void> {
    const { store, edits } = this;
    const inodeOf = (each: string): number | undefined => kindOf(join(this.root, each))?.ino;
    const twin = [...edits.inCheckout.keys()].find(
      (other) =>
        other !== path &&
        other.toLowerCase() === path.toLowerCase() &&
        inodeOf(path) &&
        inodeOf(other) === inodeOf(path),
    );
    if (twin === undefined) return;
    edits.inCheckout.set(path, (await store.entries(await store.treeOf(this.base.commit))).get(path) ?? null);
    edits.versions.set(path, new Set([path, twin].flatMap((each) => [...(edits.versions.get(each) ?? [])])));
  }

  private async readLink(path: string): Promise<string | undefined> {
    if (this.isBehindEdit(path)) {
      const entry = this.edits.inCheckout.get(path);
      return entry?.mode === FILE_MODES.symlink ? (await this.store.read(entry.id)).toString() : undefined;
    }
    const file = join(this.root, path);
    return kindOf(file)?.isSymbolicLink() ? readlinkSync(file) : undefined;
  }

  /** Source is copied, since a module's imports start from its real path. The rest, such as `node_modules`, is linked. */
  private async layOut(layout: string, script: string, isBeside: (path: string) => boolean): Promise<void> {
    const { store, root } = this;
    const { inCheckout } = this.edits;
    const tracked = await store.entries(await store.treeOf(await headCommit(store.repository)));
    const copied = new Set([script, ...[...tracked.keys()].filter((path) => isBeside(path) && isSourcePath(path))]);
    const folders = new Set(['.', ...[...copied, ...[...inCheckout.keys()].filter(isBeside)].flatMap(parentsOf)]);
    for (const folder of folders) {
      makePrivateFolder(join(layout, folder));
      if (this.isBehindEdit(folder) || !lstatIfPresent(join(root, folder))?.isDirectory()) continue;
      for (const path of listIfPresent(join(root, folder)).map((name) => posix.join(folder, name))) {
        if (path === '.git' || folders.has(path) || inCheckout.has(path)) continue;
        const isCopied = copied.has(path) && lstatIfPresent(join(root, path))?.isFile();
        (isCopied ? copyFileSync : symlinkSync)(join(root, path), join(layout, path));
      }
    }
    for (const [path, entry] of inCheckout) {
      if (!folders.has(posix.dirname(path)) || folders.has(path)) continue;
      const link = await this.readLink(path);
      if (link === undefined) await this.write(join(layout, path), entry);
      else symlinkSync(link, join(layout, path));
    }
  }

  private async write(file: string, entry: TreeEntry | null | undefined): Promise<void> {
    if (!entry || !isRegularFile(entry)) return;
    writePrivateFile(file, await this.store.read(entry.id), entry.mode === FILE_MODES.executable ? 0o700 : 0o600);
  }
}

/** Many words of a command are no path at all, and some are too long to be one. */
function kindOf(file: string): Stats | undefined {
  try {
    return lstatIfPresent(file);
  } catch {
    return undefined;
  }
}
