import { LappingError } from '../../model/error.ts';
import type { HookOutcome } from '../../model/hooks.ts';
import { type ProjectFile, writeProjectFiles } from '../project-file.ts';

/** How one hook would be added. Nothing is written until `write` is called. */
export interface HookPlan extends Pick<HookOutcome, 'manager' | 'path' | 'activation'> {
  /** What to add by hand, should that be the only way. */
  lines: string[];
  /** Undefined when the hook is there already. It throws a `LappingError` when no edit is safe. */
  draft(): HookEdit | undefined;
}

export interface ManagedHookPlan extends HookPlan {
  /** Git runs this manager now, for some hook. */
  isInUse: boolean;
}

export interface HookEdit {
  removal: string;
  warning?: string;
  /** Gives the files of the working tree that it wrote. */
  write(): string[];
}

export function cannotEdit(reason: string): LappingError {
  return new LappingError(reason, 'Add the hook by hand.');
}

export function editInTree(root: string, edits: [ProjectFile, string][], removal: string): HookEdit {
  return {
    removal,
    write: () => writeProjectFiles(root, edits).flatMap(({ path, status }) => (status === 'unchanged' ? [] : path)),
  };
}
