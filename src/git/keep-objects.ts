import { join } from 'node:path';
import { FILE_MODES, type IndexEntry } from '../model/change.ts';
import { unique } from '../model/text.ts';
import { lstatIfPresent, makePrivateFolder } from '../process/files.ts';
import type { TreeStore } from './tree-store.ts';

// A store borrows what the repository has already, such as a staged blob. With no ref to it, `git gc` may prune that.

/** Gives `target` a copy of its own of these objects. */
export async function keepObjects(source: TreeStore, ids: readonly string[], target = source): Promise<void> {
  const borrowed = unique(ids).filter((id) => !lstatIfPresent(join(target.objectsDir, id.slice(0, 2), id.slice(2))));
  if (borrowed.length === 0) return;
  const pack = join(makePrivateFolder(join(target.objectsDir, 'pack')), 'pack');
  await source.git.bytes(['pack-objects', '--quiet', pack], { input: `${borrowed.join('\n')}\n` });
}

/** A partial clone lacks the blobs of commits that were never checked out. Git fetches them in one go for a diff. */
export async function fetchMissingBlobs(store: TreeStore, tree: string): Promise<void> {
  const promisor = await store.git.lineIfAny([
    'config',
    '--get-regexp',
    '^(remote\\..*\\.promisor|extensions\\.partialclone)$',
  ]);
  if (promisor === null) return;
  const listing = await store.git.line(['rev-list', '--objects', '--quiet', '--missing=print', tree]);
  const missing = new Set(listing.split('\n').map((row) => row.slice(1)));
  const lacking = [...(await store.entries(tree))].filter(([, { id }]) => missing.has(id));
  if (lacking.length === 0) return;
  const lackingTree = await store.edit(store.emptyTree, new Map(lacking));
  await store.git.bytes(['diff-tree', '-r', '--shortstat', store.emptyTree, lackingTree]);
}

/** The trees and blobs that `tree` has and `base` has not. */
export async function objectsAddedBy(store: TreeStore, base: string, tree: string): Promise<string[]> {
  if (base === tree) return [];
  const changes = await store.changesWithFolders(base, tree);
  return [...(tree === store.emptyTree ? [] : [tree]), ...objectsOf(changes.map(({ after }) => after))];
}

/** The commits of base..head with all that they brought. */
export async function objectsOfCommits(store: TreeStore, base: string | null, head: string): Promise<string[]> {
  const range = base === null ? [head] : [head, `^${base}`];
  const args = ['rev-list', '--objects', '--no-object-names', '--missing=allow-promisor', ...range, '--'];
  return (await store.git.line(args)).split('\n').filter(Boolean);
}

/** A submodule's commit is another repository's, and a path that is only intended to be added has no content. */
export function objectsOf(entries: readonly (IndexEntry | null)[]): string[] {
  return entries.flatMap((entry) =>
    entry && entry.mode !== FILE_MODES.submodule && !entry.isIntentToAdd ? entry.id : [],
  );
}

/** The one way in which anything enters the user's object store. */
export async function publishObjects(store: TreeStore, ids: readonly string[]): Promise<void> {
  if (ids.length === 0) return;
  const pack = await store.git.bytes(['pack-objects', '--quiet', '--stdout'], { input: `${unique(ids).join('\n')}\n` });
  await store.repository.git.bytes(['unpack-objects', '-q'], { input: pack });
}
