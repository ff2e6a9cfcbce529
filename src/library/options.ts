import type { BuildOptions as BuildFlags } from '../cli/build-options.ts';
import type { ChangeOptions, ResumeOptions as ResumeFlags, ReviewOptions as ReviewFlags } from '../cli/options.ts';
import type { RunEvent } from '../model/event.ts';
import { isTable } from '../model/json.ts';

export interface RunOptions {
  /** As `-C`. */
  cwd?: string;
  /** Aborting it ends the run's agents and checks, and leaves the run to `resume`. */
  signal?: AbortSignal;
  /** Gets each event once it is in the journal. If it throws, the run is interrupted and the call rejects. */
  onEvent?: (event: RunEvent) => void;
}

export const SEE_DOCS = 'docs/library.md describes the options.';

/** These are about a terminal or a process of lapping's own. */
export const COMMAND_LINE_ONLY = ['C', 'format', 'dryRun', 'detach', 'patch', 'wait'] as const;

/** A command's flags in camel case. `--no-commit` is `commit: false`. */
type Flags<Given, Unfit extends keyof Given = never> = RunOptions &
  Partial<Omit<Given, (typeof COMMAND_LINE_ONLY)[number] | Unfit>>;

interface Paths {
  /** Only these files and folders. */
  paths?: string[];
}

export type FinishOptions = Flags<ChangeOptions> & Paths;

export type ReviewOptions = Flags<ReviewFlags, 'fixer' | 'onStretch' | 'message' | 'commit'> & Paths;

export type BuildOptions = Flags<
  BuildFlags,
  'base' | 'range' | 'uncommitted' | 'staged' | 'exclude' | 'goal' | 'fixer' | 'quick'
> & { requirement?: string };

/** Without `run`, the one that `lapping resume` would take. */
export type ResumeOptions = Flags<ResumeFlags> & { run?: string };

/** A call reads its options later, by when the caller may have changed them for another. */
export function copyOptions<Options extends RunOptions>(options: Options): Options {
  if (!isTable(options)) return options;
  const lists = Object.entries(options).flatMap(([name, value]) => (Array.isArray(value) ? [[name, [...value]]] : []));
  return { ...options, ...Object.fromEntries(lists) };
}
