import { realpathSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { execa } from 'execa';
import { errorMessage, LappingError } from '../model/error.ts';
import { relativeInside } from '../model/paths.ts';
import { lstatIfPresent } from '../process/files.ts';

/** Holds the contract, prompts, diffs and the copy. It is readable by the user alone. */
export async function createWorkDirectory(repositoryRoot: string | undefined): Promise<string> {
  const suggestion = 'Set TMPDIR to a writable folder outside the repository.';
  try {
    if (repositoryRoot && relativeInside(repositoryRoot, realpathSync(tmpdir())) !== undefined) {
      throw new Error('it lies inside the working tree');
    }
    // Loaded here, since merely loading it throws when the temporary directory is missing.
    const { dir } = await import('tmp-promise');
    return realpathSync((await dir({ prefix: 'lapping', mode: 0o700, keep: true })).path);
  } catch (error) {
    throw new LappingError(`No work directory can be made in ${tmpdir()}: ${errorMessage(error)}.`, suggestion);
  }
}

/** After a wipe, someone else could have made a folder of the same name. */
export function isOwnDirectory(path: string): boolean {
  const stats = lstatIfPresent(path);
  return stats?.isDirectory() === true && stats.uid === process.getuid?.() && (stats.mode & 0o077) === 0;
}

/** A large copy can take a minute to delete, so that is left to a process that outlives the run. */
export function removeWorkDirectory(path: string, { isLarge }: { isLarge: boolean }): void {
  if (!isOwnDirectory(path)) return;
  if (!isLarge) {
    rmSync(path, { recursive: true, force: true });
    return;
  }
  const discarded = `${path}.discarded`;
  renameSync(path, discarded);
  const script = 'require("node:fs").rmSync(process.argv[1], { recursive: true, force: true })';
  const options = { detached: true, stdio: 'ignore', reject: false, cwd: '/', extendEnv: false } as const;
  execa(process.execPath, ['-e', script, discarded], options).unref();
}
