export const HOOK_NAMES = ['pre-commit', 'pre-push'] as const;
export type HookName = (typeof HOOK_NAMES)[number];

/** Where git looks for a repository's hooks. */
export interface HookPlace {
  root: string;
  commonDir: string;
  /** With links resolved. It need not exist. */
  directory: string;
  /** `core.hooksPath`, if it is set. */
  setting?: { value: string; isRepositorys: boolean };
}

/** What became of one of lapping's hooks. */
export interface HookOutcome {
  hook: HookName;
  manager: 'git' | 'husky' | 'lefthook' | 'pre-commit';
  /** The file that calls lapping, or would. Relative to the root where it lies inside. */
  path: string;
  status: 'added' | 'unchanged' | 'manual';
  /** The files of the working tree that were written, which are there to be committed. */
  files: string[];
  /** For `manual`: why nothing was written, and what to add. */
  reason?: string;
  lines?: string[];
  /** For `added`: how to take it out again. */
  removal?: string;
  warning?: string;
  /** The command without which git does not yet run the manager for this hook. */
  activation?: string;
}
