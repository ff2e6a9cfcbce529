import { homedir, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { LocalFolders } from '../model/paths.ts';
import type { Repository } from './repository.ts';

export function localFolders(repository: Repository | undefined): LocalFolders {
  const root = repository?.root ?? resolve('.');
  const gitDirs = repository ? [repository.gitDir, repository.commonDir] : [];
  return [
    [root, '.'],
    ...gitDirs.map((path) => [path, path === join(root, '.git') ? '.git' : '(git directory)'] as const),
    [homedir(), '~'],
    [tmpdir(), '$TMPDIR'],
  ];
}
