import { cpSync, existsSync, mkdirSync, readlinkSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { HookName, HookPlace } from '../../model/hooks.ts';
import { relativeInside } from '../../model/paths.ts';
import { isExecutableFile } from '../../process/environment.ts';
import { listIfPresent, lstatIfPresent, readTextIfPresent, writePrivateFile } from '../../process/files.ts';
import { readProjectFile, writeProjectFiles } from '../project-file.ts';
import { cannotEdit, editInTree, type HookEdit, type HookPlan } from './plan.ts';
import { BLOCK_REMOVAL, callsLapping, hookBlock, isShellScript, withHookBlock } from './script.ts';

const KEPT_HOOKS = 'hooks-before-lapping';
const GENERATOR = /\b(husky|lefthook|overcommit|yorkie|pre-commit\.com)\b|simple.git.hooks/i;
const HEADER_LINES = 12;

/** Empty for a hook that is missing, or is no file. */
export function readHook(path: string): string {
  return (existsSync(path) && statSync(path).isFile() && readTextIfPresent(path)) || '';
}

/** A hook in the folder that git itself reads. */
export function planPlainHook(place: HookPlace, hook: HookName): HookPlan {
  const { directory } = place;
  const file = join(directory, hook);
  const shown = (path: string): string => relativeInside(place.root, path) ?? path;
  const draft = (): HookEdit | undefined => {
    const text = readHook(file);
    const owner = findOwner(place);
    const stats = lstatIfPresent(file);
    if (stats && !isExecutableFile(file))
      throw cannotEdit(`${shown(file)} is not an executable file, so git skips it.`);
    if (callsLapping(text, hook)) return undefined;
    if (!owner) throw cannotEdit(`Git takes its hooks from ${directory}, which is not this repository's own.`);
    const [generator] = GENERATOR.exec(text.split('\n', HEADER_LINES).join('\n')) ?? [];
    if (generator) throw cannotEdit(`${shown(file)} looks written by ${generator}, which would write it again.`);
    refuseIfLinkedTo(directory, hook);

    const isEditable = !stats?.isSymbolicLink() && isShellScript(text);
    if (owner === 'tree') {
      if (isEditable) return editScript(place.root, shown(file), hook);
      throw cannotEdit(`${shown(file)} is ${stats?.isSymbolicLink() ? 'a symbolic link' : 'no shell script'}.`);
    }
    if (!isEditable) return wrapExistingHook(directory, hook, shown);
    const script = {
      ...readProjectFile(place.commonDir, relativeInside(place.commonDir, file) ?? ''),
      isExecutable: true,
    };
    const write = (): string[] => {
      writeProjectFiles(place.commonDir, [[script, withHookBlock(script.text, hook)]]);
      return [];
    };
    return { removal: BLOCK_REMOVAL, write };
  };
  return { manager: 'git', path: shown(file), lines: hookBlock(hook), draft };
}

/** For a shell script of the working tree, which need not exist yet. */
export function editScript(root: string, name: string, hook: HookName): HookEdit {
  const script = { ...readProjectFile(root, name), isExecutable: true };
  return editInTree(root, [[script, withHookBlock(script.text, hook)]], BLOCK_REMOVAL);
}

/** Undefined for a folder that other repositories may use too. */
export function findOwner({ root, commonDir, directory, setting }: HookPlace): 'git' | 'tree' | undefined {
  if (setting && !setting.isRepositorys && /^[~/]/.test(setting.value)) return undefined;
  if (relativeInside(commonDir, directory)) return 'git';
  return relativeInside(root, directory) === undefined ? undefined : 'tree';
}

/** What is added to one file would then run for the other hook too. */
export function refuseIfLinkedTo(directory: string, hook: HookName): void {
  const other = listIfPresent(directory).find((name) => linkTarget(join(directory, name)) === join(directory, hook));
  if (other) throw cannotEdit(`${other} is a symbolic link to the ${hook} hook, and would run lapping too.`);
}

function linkTarget(path: string): string | undefined {
  return lstatIfPresent(path)?.isSymbolicLink() ? resolve(dirname(path), readlinkSync(path)) : undefined;
}

/**
 * Moves a hook that cannot take shell lines, and puts a script in its place that goes on to it. It keeps its name,
 * its depth and, through links, its neighbours, since hooks find their way by all three.
 */
function wrapExistingHook(directory: string, hook: HookName, shown: (path: string) => string): HookEdit {
  const folder = join(dirname(directory), KEPT_HOOKS);
  const [file, kept] = [join(directory, hook), join(folder, hook)];
  if (lstatIfPresent(kept) && linkTarget(kept) !== file)
    throw cannotEdit(`${shown(file)} would have to move to ${shown(kept)}, which is taken.`);
  const script = [
    ...['#!/bin/sh', ...hookBlock(hook), ''],
    '# The hook that was here before.',
    `exec "$(dirname "$0")/../${KEPT_HOOKS}/${hook}" "$@"\n`,
  ];
  const write = (): string[] => {
    mkdirSync(folder, { recursive: true });
    rmSync(kept, { force: true });
    cpSync(file, kept, { verbatimSymlinks: true });
    for (const name of listIfPresent(directory))
      if (!name.endsWith('.sample') && !lstatIfPresent(join(folder, name)))
        symlinkSync(join('..', basename(directory), name), join(folder, name));
    writePrivateFile(file, script.join('\n'), 0o777);
    return [];
  };
  return { removal: `move ${shown(kept)}, the hook that was there before, back in its place`, write };
}
