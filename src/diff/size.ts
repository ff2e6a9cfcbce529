import { isLockPath, isTestPath } from '../model/path-kinds.ts';
import { addSizes, type Size } from '../model/size.ts';

/** Lock files are left out: a tool writes them, and their length says nothing about a change. */
export function sizeOf(files: readonly { path: string; patch: string }[]): Size {
  return addSizes(
    files
      .filter(({ path }) => !isLockPath(path))
      .map(({ path, patch }) => {
        const body = patch.includes('\n@@') ? patch.slice(patch.indexOf('\n@@')) : '';
        const [added, removed] = [body.split('\n+').length - 1, body.split('\n-').length - 1];
        return { files: 1, added, removed, testLines: isTestPath(path) ? added + removed : 0 };
      }),
  );
}
