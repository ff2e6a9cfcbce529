import { realpathSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { matchPrivate } from '../model/paths.ts';
import { inheritedEnvironment } from '../process/environment.ts';
import { isFile } from '../process/files.ts';
import { Git } from './run-git.ts';

/** Whether a file is private or ignored where it really lies, which may be behind a link or in another worktree. */
export async function isHiddenWhereItLies(file: string, privateGlobs: readonly string[]): Promise<boolean> {
  if (!isFile(file)) return false;
  let real: string;
  try {
    real = realpathSync(file);
  } catch {
    // A shell's here-document is a file that has no name.
    return false;
  }
  // That repository may be anyone's, so its settings get to run nothing.
  const git = new Git(dirname(real), inheritedEnvironment(), ['-c', 'core.fsmonitor=false']);
  const [prefix, ignored] = await Promise.all([
    git.attempt(['rev-parse', '--show-prefix']),
    git.attempt(['check-ignore', '--no-index', '--quiet', `./${basename(real)}`]),
  ]);
  const path = `${prefix.stdout.toString().replace(/\n$/, '')}${basename(real)}`;
  return ignored.exitCode === 0 || matchPrivate(privateGlobs)(path);
}
