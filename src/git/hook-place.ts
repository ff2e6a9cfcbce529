import { existsSync, realpathSync } from 'node:fs';
import type { HookPlace } from '../model/hooks.ts';
import { hooksDirectory, type Repository } from './repository.ts';

export async function findHookPlace(repository: Repository): Promise<HookPlace> {
  const [directory, setting] = await Promise.all([
    hooksDirectory(repository),
    repository.porcelain.lineIfAny(['config', '--show-scope', '-z', '--get', 'core.hooksPath']),
  ]);
  const [scope, value] = setting?.split('\0') ?? [];
  return {
    root: repository.root,
    commonDir: realpathSync(repository.commonDir),
    directory: existsSync(directory) ? realpathSync(directory) : directory,
    setting: value === undefined ? undefined : { value, isRepositorys: scope === 'local' || scope === 'worktree' },
  };
}
