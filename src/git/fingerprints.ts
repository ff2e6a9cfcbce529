import { describeFileChange, fingerprintsOfChange } from '../diff/fingerprint.ts';
import { isRegularFile, type PathChange } from '../model/change.ts';
import { type Blob, readBlobs } from './blobs.ts';
import { parseRawDiff, pathsOf } from './path-changes.ts';
import type { Git } from './run-git.ts';

/** A larger file is known by its exact content, as a binary one is. */
const MAX_COMPARED_BYTES = 2 * 1024 * 1024;

// The limit is given so that the user's `diff.renameLimit` plays no part.
const DIFF = ['diff-tree', '--stdin', '-r', '-z', '--find-renames', '-l1000', '--ignore-submodules=none'];

interface TreePair {
  parentTree: string;
  tree: string;
}

interface Fingerprinted {
  paths: string[];
  fingerprints: string[];
}

/** What changed within each pair, in order, from two git processes. */
export async function fingerprintPairs(git: Git, pairs: readonly TreePair[]): Promise<Fingerprinted[]> {
  const diffs = await diffPairs(git, pairs);
  const ids = diffs.flatMap((changes) => changes.flatMap(comparedBlobs));
  const blobs = readBlobs(git, ids, MAX_COMPARED_BYTES);
  const nextText = async (): Promise<string | undefined> => textOf((await blobs.next()).value);
  try {
    const results: Fingerprinted[] = [];
    for (const changes of diffs) {
      const files: string[][] = [];
      for (const change of changes) {
        const [before, after] = comparedBlobs(change).length > 0 ? [await nextText(), await nextText()] : [];
        files.push(
          describeFileChange(change, before === undefined || after === undefined ? undefined : { before, after }),
        );
      }
      results.push({ paths: pathsOf(changes), fingerprints: fingerprintsOfChange(files) });
    }
    return results;
  } finally {
    await blobs.return(undefined);
  }
}

function comparedBlobs({ before, after }: PathChange): string[] {
  const isEdited = before && after && before.id !== after.id && isRegularFile(before) && isRegularFile(after);
  return isEdited ? [before.id, after.id] : [];
}

function textOf({ size, content }: Blob): string | undefined {
  return size > content.length || content.includes(0) ? undefined : content.toString('latin1');
}

async function diffPairs(git: Git, pairs: readonly TreePair[]): Promise<PathChange[][]> {
  if (pairs.length === 0) return [];
  const input = pairs.map(({ parentTree, tree }) => `${parentTree} ${tree}\n`).join('');
  const output = (await git.bytes(DIFF, { input })).toString('latin1');
  // Git repeats each line of input, without a NUL, before that pair's records. Latin-1 keeps names that are not UTF-8 apart.
  const record = /[0-9a-f]+ [0-9a-f]+\n|:[^\0]* R\d+\0[^\0]*\0[^\0]*\0|:[^\0]*\0[^\0]*\0/gy;
  const fields: string[][] = [];
  for (const [text] of output.matchAll(record)) {
    if (text.startsWith(':')) fields.at(-1)?.push(...text.split('\0').slice(0, -1).map(decodeName));
    else fields.push([]);
  }
  if (fields.length !== pairs.length) throw new Error('git diff-tree did not answer for each pair of trees.');
  return fields.map(parseRawDiff);
}

function decodeName(bytes: string): string {
  const name = Buffer.from(bytes, 'latin1').toString('utf8');
  return name.includes('\ufffd') ? bytes : name;
}
