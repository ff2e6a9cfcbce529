import { readdirSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { sha256, unique } from '../model/text.ts';
import { lstatIfPresent, makePrivateFolder, writePrivateFile } from '../process/files.ts';
import { isVendorSetupPath } from './registry.ts';

const READ_ONLY = 0o400;

export interface RuleFile {
  path: string;
  text: string;
}

/** Where an agent finds the change, and what it is told about it. */
export interface Briefing {
  range: string;
  copy: string;
  directory: string;
  diffPath: string;
  diffLines: number;
  /** The diff since this reviewer last looked. */
  sincePath?: string;
  files: string[];
  /** Changed, but left out of the diff: lock files, binaries and the like. */
  notShown: string[];
  contract?: string;
  rules: RuleFile[];
  otherRuleFiles: string[];
  /** Adds a file to the materials, and gives its path. */
  attach(name: string, content: string): string;
}

/** The read-only folder beside the copy: the diff, base versions, the commit log and dependencies' sources. */
export class Materials {
  /** What the disk said of each file just after it was written. */
  private readonly stamps = new Map<string, string>();
  private readonly hashes = new Map<string, string>();

  constructor(readonly directory: string) {}

  clear(): void {
    this.stamps.clear();
    this.hashes.clear();
    rmSync(this.directory, { recursive: true, force: true });
    makePrivateFolder(this.directory);
  }

  /** A file that is there already is left alone: writing it again would hide what an agent has done to it meanwhile. */
  write(name: string, content: string | Buffer): string {
    // A CLI may load its settings from any folder that it is allowed to read.
    const file = join(this.directory, ...name.split('/').map((part) => (isVendorSetupPath(part) ? `_${part}` : part)));
    const hash = sha256(content);
    if (this.hashes.get(file) === hash) return file;
    writePrivateFile(file, content, READ_ONLY);
    this.hashes.set(file, hash);
    this.stamps.set(file, stampOf(file) ?? '');
    return file;
  }

  /** The files that anyone else has written, removed or added. */
  changed(): string[] {
    const isThere = lstatIfPresent(this.directory)?.isDirectory();
    const names = isThere ? readdirSync(this.directory, { recursive: true, encoding: 'utf8' }) : [];
    return unique([...this.stamps.keys(), ...names.map((name) => join(this.directory, name))])
      .filter((file) => this.stamps.get(file) !== (isThere ? stampOf(file) : undefined))
      .map((file) => relative(this.directory, file));
  }
}

function stampOf(file: string): string | undefined {
  const stats = lstatIfPresent(file);
  return stats && !stats.isDirectory() ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : undefined;
}
