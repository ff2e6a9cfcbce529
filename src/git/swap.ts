import {
  chmodSync,
  lchownSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import type { ByteStore } from '../model/byte-store.ts';
import type { FileWrite } from '../model/change.ts';
import { parentsOf } from '../model/paths.ts';
import { sha256 } from '../model/text.ts';
import { hardLink, listIfPresent, lstatIfPresent } from '../process/files.ts';

/** A link is never taken for a file that holds its target's name. */
export function stateOf(hash: string | null, isLink = false): string | null {
  return hash !== null && isLink ? `link ${hash}` : hash;
}

/** Nothing is read through a link, which may be one that a landing has just made. */
export function stateOnDisk(root: string, path: string): string | null {
  return realFoldersAbove(root, path).length < parentsOf(path).length ? null : stateOfFile(join(root, path));
}

function stateOfFile(file: string): string | null {
  const stats = lstatIfPresent(file);
  if (!stats || stats.isDirectory()) return null;
  if (stats.isSymbolicLink()) return stateOf(sha256(readlinkSync(file, 'buffer')), true);
  return stats.isFile() ? sha256(readFileSync(file)) : 'not a file';
}

function realFoldersAbove(root: string, path: string): string[] {
  const parents = parentsOf(path);
  const first = parents.findIndex((parent) => !lstatIfPresent(join(root, parent))?.isDirectory());
  return first === -1 ? parents : parents.slice(0, first);
}

/** Replaces one path in the user's tree, without losing what an editor saves there at the same moment. */
export class Swap {
  readonly path: string;
  private readonly file: string;
  private readonly from: string | null;
  private readonly to: string | null;
  private partial: string | undefined;

  constructor(
    private readonly root: string,
    private readonly saved: ByteStore,
    private readonly write: FileWrite,
  ) {
    this.path = write.path;
    this.file = join(root, write.path);
    this.from = stateOf(write.before, write.wasLink);
    this.to = stateOf(write.after, write.isLink);
  }

  /** Writes the new content beside the file. False when the path holds something unexpected. */
  prepare(): boolean {
    const { after, permissions, isLink } = this.write;
    const current = stateOnDisk(this.root, this.path);
    if (current !== this.from && current !== this.to) return false;
    if (after === null || current === this.to) return true;
    const folder = realFoldersAbove(this.root, this.path).at(-1) ?? '';
    const partial = this.beside(folder, 'partial');
    if (isLink) symlinkSync(this.saved.load(after), partial);
    else writeFileSync(partial, this.saved.load(after), { flag: 'wx', mode: 0o600, flush: true });
    const owner = lstatIfPresent(current === null ? dirname(partial) : this.file);
    if (owner && process.getuid?.() === 0) lchownSync(partial, owner.uid, owner.gid);
    if (!isLink) chmodSync(partial, permissions);
    this.partial = partial;
    return true;
  }

  /** False when the path has changed since `prepare`. It then holds what the user saved. */
  complete(): boolean {
    const { after, permissions, permissionsBefore, isLink } = this.write;
    const current = stateOnDisk(this.root, this.path);
    if (current === this.to) {
      const isModeDue = this.from === this.to && after !== null && !isLink && permissions !== permissionsBefore;
      if (isModeDue) chmodSync(this.file, permissions);
      return true;
    }
    if (current !== this.from) return false;
    if (after === null) return this.remove();
    if (this.partial === undefined) return false;
    return current === null ? this.create(this.partial) : this.replace(this.partial);
  }

  /** Removes the temporary files, also those of a run that was killed. */
  tidy(): void {
    for (const folder of ['', ...realFoldersAbove(this.root, this.path)]) {
      const partial = this.beside(folder, 'partial');
      if (lstatIfPresent(partial)) rmSync(partial);
    }
    if (realFoldersAbove(this.root, this.path).length === parentsOf(this.path).length) this.dropOldFile();
  }

  private create(partial: string): boolean {
    const blocking = parentsOf(this.path)[realFoldersAbove(this.root, this.path).length];
    if (blocking !== undefined && lstatIfPresent(join(this.root, blocking))) return false;
    mkdirSync(dirname(this.file), { recursive: true });
    if (!removeIfOnlyFolders(this.file)) return false;
    // Unlike a rename, a hard link does not replace a file that has appeared meanwhile.
    const result = this.write.isLink ? 'unsupported' : hardLink(partial, this.file);
    if (result === 'unsupported') renameSync(partial, this.file);
    return result !== 'taken';
  }

  private replace(partial: string): boolean {
    // The old file lives on under a second name, so a save that goes into it at the last moment can still be seen.
    const isHeld = !this.write.wasLink && hardLink(this.file, this.oldFile) === 'linked';
    if (stateOfFile(this.file) !== this.from) return false;
    if (isHeld && lstatIfPresent(this.file)?.ino !== lstatIfPresent(this.oldFile)?.ino) return false;
    renameSync(partial, this.file);
    return this.dropOldFile();
  }

  private remove(): boolean {
    renameSync(this.file, this.oldFile);
    if (!this.dropOldFile()) return false;
    for (const parent of parentsOf(this.path).reverse()) {
      if (listIfPresent(join(this.root, parent)).length > 0) break;
      rmdirSync(join(this.root, parent));
    }
    return true;
  }

  /** False when something was saved into the old file, which then gets its name back. */
  private dropOldFile(): boolean {
    const old = stateOfFile(this.oldFile);
    if (old === null) return true;
    const isSavedInto = old !== this.from && old !== this.to && stateOfFile(this.file) === this.to;
    if (isSavedInto) renameSync(this.oldFile, this.file);
    else rmSync(this.oldFile);
    return !isSavedInto;
  }

  private get oldFile(): string {
    return this.beside(dirname(this.path), 'old');
  }

  private beside(folder: string, ending: 'partial' | 'old'): string {
    return join(this.root, folder, `.lapping-${sha256(this.path).slice(0, 12)}.${ending}`);
  }
}

/** Git does not see empty folders, so one may stand where a file is to go. */
function removeIfOnlyFolders(path: string): boolean {
  const stats = lstatIfPresent(path);
  if (!stats) return true;
  if (!stats.isDirectory() || !listIfPresent(path).every((name) => removeIfOnlyFolders(join(path, name)))) return false;
  rmdirSync(path);
  return true;
}
