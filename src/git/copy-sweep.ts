import { readdirSync, rmSync } from 'node:fs';
import type { PathMatcher } from '../model/paths.ts';

export interface Sweep {
  gitFolders: string[];
  /** There is something besides folders and the files that were given. */
  hasOthers: boolean;
}

const BEYOND_ASCII = /[\x80-\xff]/;

/** Removes every `.git` in a copy. Git would skip over one without a word, and an agent's CLI would read settings from it. */
export function sweepCopy(root: string, isGiven: PathMatcher = () => false): Sweep {
  const sweep: Sweep = { gitFolders: [], hasOthers: false };
  // Paths are Latin-1 here, which keeps every byte of a name that is not UTF-8.
  const onDisk = (path: string): Buffer => Buffer.concat([Buffer.from(`${root}/`), Buffer.from(path, 'latin1')]);
  const visit = (folder: string): void => {
    for (const entry of readdirSync(onDisk(folder), { withFileTypes: true, encoding: 'latin1' })) {
      const path = folder + entry.name;
      if (entry.name.toLowerCase() === '.git') {
        rmSync(onDisk(path), { recursive: true, force: true });
        sweep.gitFolders.push(asText(path));
      } else if (entry.isDirectory()) visit(`${path}/`);
      else {
        const name = asText(path);
        // Names that are not UTF-8 can read the same, so git has to tell them apart.
        sweep.hasOthers ||= !entry.isFile() || name.includes('\ufffd') || !isGiven(name);
      }
    }
  };
  visit('');
  return sweep;
}

function asText(path: string): string {
  return BEYOND_ASCII.test(path) ? Buffer.from(path, 'latin1').toString('utf8') : path;
}
