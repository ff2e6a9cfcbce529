import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { PathChange, Snapshot } from '../model/change.ts';
import { sha256 } from '../model/text.ts';
import { isFile, isFolder, lstatIfPresent } from '../process/files.ts';
import { type Freeze, freeze, freezeFiles } from './freeze.ts';
import type { PathFilter } from './path-filter.ts';
import { hooksDirectory, type Repository, readBearings } from './repository.ts';
import type { TreeStore } from './tree-store.ts';

// Remotes, branches and other refs are left out: an editor's background fetch moves those.
const RUNS_A_PROGRAM =
  /^(alias\.|filter\.|include(if)?\.|credential\.|pager\.|hook\.|core\.(hookspath|fsmonitor|sshcommand|editor|pager|askpass|gitproxy|attributesfile)|sequence\.editor|.*\.(program|command|cmd|textconv|external|driver|uploadpack|receivepack))/i;

export async function takeSnapshot(
  store: TreeStore,
  filter: PathFilter,
  earlier?: Snapshot,
): Promise<{ snapshot: Snapshot; frozen: Freeze }> {
  const { repository } = store;
  const [{ head, branch, hooksDirectory: hooks }, settings] = await Promise.all([
    readBearings(repository),
    repository.porcelain.fields(['config', '--list', '-z']),
  ]);
  const [frozen, looseFixes] = await Promise.all([
    freeze(store, head, filter, settings),
    freezeFiles(store, Object.keys(earlier?.looseFixes ?? {})),
  ]);
  return {
    snapshot: {
      head,
      headTree: frozen.headTree,
      branch,
      tree: frozen.tree,
      looseFixes,
      index: frozen.listing.indexHash,
      hooks: hashHooks(hooks),
      settings: hashProgramSettings(settings),
    },
    frozen,
  };
}

/** The hook files that git would consider, by name. */
export async function listHooks(repository: Repository): Promise<Map<string, string>> {
  return hooksIn(await hooksDirectory(repository));
}

function hooksIn(directory: string): Map<string, string> {
  if (!lstatIfPresent(directory) || !isFolder(directory)) return new Map();
  const names = readdirSync(directory).filter((name) => /^[a-z0-9-]+$/.test(name));
  const files = names.sort().map((name): [string, string] => [name, join(directory, name)]);
  return new Map(files.filter(([, file]) => isFile(file)));
}

function hashHooks(directory: string): string {
  const hooks = [...hooksIn(directory)];
  return sha256(hooks.map(([name, file]) => `${name} ${statSync(file).mode} ${sha256(readFileSync(file))}`).join('\n'));
}

function hashProgramSettings(settings: readonly string[]): string {
  return sha256(settings.filter((setting) => RUNS_A_PROGRAM.test(setting.split('\n')[0] ?? '')).join('\0'));
}

/** What moved between two snapshots, in words. */
export function describeDrift(before: Snapshot, after: Snapshot): string[] {
  const parts: [keyof Snapshot, string][] = [
    ['head', 'HEAD moved'],
    ['branch', 'another branch was checked out'],
    ['tree', 'files were edited'],
    ['index', 'the index changed'],
    ['hooks', 'a git hook changed'],
    ['settings', 'a git setting that runs programs changed'],
  ];
  return [
    ...parts.flatMap(([part, words]) => (before[part] === after[part] ? [] : words)),
    ...editsToLooseFixes(before, after).map(({ path }) => `the fix in ${path} was edited`),
  ];
}

export function editsToLooseFixes(earlier: Snapshot, later: Snapshot): PathChange[] {
  return Object.entries(earlier.looseFixes)
    .map(([path, before]) => ({ path, before, after: later.looseFixes[path] ?? null }))
    .filter(({ before, after }) => before?.id !== after?.id);
}
