import { LappingError } from '../../model/error.ts';
import { afterHunks, type KnownLine } from './known-lines.ts';
import type { FileSection } from './read-patch.ts';

/** What all the commits of a patch together do to one file. */
export interface PatchedFile {
  path: string;
  /** The paths that it was renamed or copied from. */
  earlierPaths: string[];
  isNew: boolean;
  isDeleted: boolean;
  isBinary: boolean;
  mode?: string;
  id?: string;
  lines: KnownLine[];
}

/** Plays a series through, so that line numbers are those of the files at its end. `git log -p` prints it backwards. */
export function netChange(commits: readonly (readonly FileSection[])[], name: string): PatchedFile[] {
  const forwards = play(commits);
  const played = 'clash' in forwards ? play(commits.toReversed()) : forwards;
  if ('files' in played) return played.files;
  throw new LappingError(
    `${name} changes ${played.clash} more than once, and its changes do not follow each other.`,
    'Review one diff of the whole change, as from `git diff A...B`, or each patch alone.',
  );
}

function play(commits: readonly (readonly FileSection[])[]): { files: PatchedFile[] } | { clash: string } {
  const files = new Map<string, PatchedFile>();
  const renamedAway = new Set<string>();
  for (const sections of commits) {
    // A copy is of its source as that was before the commit.
    const originals = new Map(sections.map(({ source }) => [source?.path, source && files.get(source.path)]));
    for (const section of sections) {
      const { path, source, isNew } = section;
      const earlier = source?.isCopy ? originals.get(source.path) : files.get(source?.path ?? path);
      const isTaken = source !== undefined && files.get(path)?.isDeleted === false;
      const isGone = !isNew && !source?.isCopy && renamedAway.has(source?.path ?? path);
      const file = isTaken || isGone ? undefined : afterSection(earlier, section);
      if (!file) return { clash: path };
      if (source && !source.isCopy) {
        files.delete(source.path);
        renamedAway.add(source.path);
      }
      renamedAway.delete(path);
      files.set(path, file);
    }
  }
  return { files: [...files.values()].filter(({ isNew, isDeleted }) => !(isNew && isDeleted)) };
}

function afterSection(earlier: PatchedFile | undefined, section: FileSection): PatchedFile | undefined {
  const { path, source, isDeleted, ids, hunks } = section;
  if (earlier && earlier.isDeleted !== section.isNew) return undefined;
  if (earlier?.id && ids && !earlier.id.startsWith(ids.before) && !ids.before.startsWith(earlier.id)) return undefined;
  const lines = afterHunks(section.isBinary ? [] : (earlier?.lines ?? []), hunks);
  return (
    lines && {
      path,
      isDeleted,
      lines,
      earlierPaths: [...(earlier?.earlierPaths ?? []), ...(source ? [source.path] : [])],
      isNew: earlier?.isNew ?? section.isNew,
      isBinary: section.isBinary === true || (!section.isNew && earlier?.isBinary === true),
      mode: section.mode ?? earlier?.mode,
      id: ids?.after ?? earlier?.id,
    }
  );
}
