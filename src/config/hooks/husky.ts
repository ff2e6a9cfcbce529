import { basename, dirname, join, posix } from 'node:path';
import type { HookName, HookPlace } from '../../model/hooks.ts';
import { relativeInside } from '../../model/paths.ts';
import { lstatIfPresent } from '../../process/files.ts';
import { editScript, readHook, refuseIfLinkedTo } from './plain.ts';
import { cannotEdit, type HookEdit, type ManagedHookPlan } from './plan.ts';
import { callsLapping, hookBlock } from './script.ts';

const USUAL_FOLDER = '.husky';

/** From version 9 git is pointed at `_` in husky's folder, and before that at the folder itself. */
function folderInUse({ root, directory }: HookPlace): string | undefined {
  const folder = basename(directory) === '_' ? dirname(directory) : directory;
  const isHuskys = folder !== directory || lstatIfPresent(join(folder, '_/husky.sh'));
  return isHuskys ? relativeInside(root, folder) : undefined;
}

export function planHuskyHook(place: HookPlace, hook: HookName): ManagedHookPlan | undefined {
  const { root, directory } = place;
  const used = folderInUse(place);
  if (used === undefined && !lstatIfPresent(join(root, USUAL_FOLDER))) return undefined;
  const name = posix.join(used ?? USUAL_FOLDER, hook);
  const draft = (): HookEdit | undefined => {
    if (callsLapping(readHook(join(root, name)), hook)) return undefined;
    if (lstatIfPresent(join(root, name))?.isSymbolicLink()) throw cannotEdit(`${name} is a symbolic link.`);
    refuseIfLinkedTo(dirname(join(root, name)), hook);
    return editScript(root, name, hook);
  };
  // `_` is ignored by git, so a linked worktree starts without it.
  const isActive = used !== undefined && lstatIfPresent(directory) !== undefined;
  const activation = isActive ? undefined : `npx husky${used === undefined || used === USUAL_FOLDER ? '' : ' DIR'}`;
  return { manager: 'husky', path: name, lines: hookBlock(hook), isInUse: used !== undefined, activation, draft };
}
