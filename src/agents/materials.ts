import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { isVendorSetupPath } from '../model/path-kinds.ts';
import { unique } from '../model/text.ts';
import { lstatIfPresent, makePrivateFolder, writePrivateFile } from '../process/files.ts';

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
  constructor(readonly directory: string) {}

  clear(): void {
    rmSync(this.directory, { recursive: true, force: true });
    makePrivateFolder(this.directory);
  }

  write(name: string, content: string | Buffer): string {
    // A CLI may load its settings from any folder that it is allowed to read.
    const file = join(
      this.directory,
      isVendorSetupPath(name) ? name.replace(/(^|\/)(\.|opencode\.)/gi, '$1_$2') : name,
    );
    writePrivateFile(file, content, READ_ONLY);
    return file;
  }

  /** Changes whenever anything in the folder is written, removed or added. */
  fingerprint(): Map<string, string> {
    const isThere = lstatIfPresent(this.directory)?.isDirectory();
    const names = isThere ? readdirSync(this.directory, { recursive: true, encoding: 'utf8' }) : [];
    return new Map(
      names.flatMap((name) => {
        const stats = lstatIfPresent(join(this.directory, name));
        return stats && !stats.isDirectory()
          ? [[name, `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`]]
          : [];
      }),
    );
  }

  changedSince(before: ReadonlyMap<string, string>): string[] {
    const after = this.fingerprint();
    return unique([...before.keys(), ...after.keys()]).filter((name) => before.get(name) !== after.get(name));
  }
}
