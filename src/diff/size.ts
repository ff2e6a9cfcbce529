import { countOccurrences } from '../model/lines.ts';
import { isLockPath, isTestPath } from '../model/path-kinds.ts';
import { addSizes, type Size } from '../model/size.ts';

/** Lock files are left out: a tool writes them, and their length says nothing about a change. */
export function sizeOf(files: readonly { path: string; patch: string }[]): Size {
  return addSizes(
    files
      .filter(({ path }) => !isLockPath(path))
      .map(({ path, patch }) => {
        // A file that became a symlink has two sets of headers, and neither is content.
        const bodies = patch
          .split('\ndiff --git ')
          .map((part) => (part.includes('\n@@') ? part.slice(part.indexOf('\n@@')) : ''));
        const linesWith = (sign: string): number =>
          bodies.reduce((sum, body) => sum + countOccurrences(body, `\n${sign}`), 0);
        const [added, removed] = [linesWith('+'), linesWith('-')];
        return { files: 1, added, removed, testLines: isTestPath(path) ? added + removed : 0 };
      }),
  );
}

export function bytesOf(files: readonly { patch: string }[]): number {
  return files.reduce((sum, { patch }) => sum + Buffer.byteLength(patch), 0);
}
