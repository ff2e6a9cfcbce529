import { join } from 'node:path';
import { isExecutableFile } from '../process/environment.ts';
import { writePrivateFile } from '../process/files.ts';

// Git reads the index again after pre-commit, and settles the parent after commit-msg.
const GUARDED_HOOKS = ['pre-commit', 'commit-msg'];

export interface Guard {
  parent: string | null;
  tree: string;
  /** The commit's paths as git prints them with `core.quotePath`, one a line. */
  quotedPaths: string;
}

function shellQuote(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

/**
 * Fills a hooks directory whose scripts run the user's own hooks, then stop the commit
 * if HEAD has moved or a path that nobody reviewed has joined the index.
 */
export function writeGuardedHooks(directory: string, hooks: ReadonlyMap<string, string>, guard: Guard): void {
  for (const name of new Set([...hooks.keys(), ...GUARDED_HOOKS])) {
    const hook = hooks.get(name);
    const script = [
      '#!/bin/sh',
      ...['GIT_CONFIG_PARAMETERS', 'GIT_REFLOG_ACTION'].map(restoreVariable),
      ...(hook && isExecutableFile(hook) ? [`${shellQuote(hook)} "$@" || exit $?`] : []),
      ...(GUARDED_HOOKS.includes(name) ? guardLines(guard) : []),
    ];
    writePrivateFile(join(directory, name), `${script.join('\n')}\n`, 0o700);
  }
}

/** Handed on, our hooksPath would confuse hook managers, and our reflog marker would claim a hook's own commit. */
function restoreVariable(name: string): string {
  const original = process.env[name];
  return original === undefined ? `unset ${name}` : `${name}=${shellQuote(original)}`;
}

function guardLines({ parent, tree, quotedPaths }: Guard): string[] {
  return [
    `if [ "$(git rev-parse --quiet --verify HEAD)" != ${shellQuote(parent ?? '')} ]; then`,
    '  echo "HEAD moved while the commit was being made." >&2; exit 1',
    'fi',
    `reviewed=${shellQuote(`\n${quotedPaths}\n`)}`,
    `changed=$(git -c core.quotePath=true diff-index --cached --name-only --no-renames ${tree}) || exit 1`,
    '[ -n "$changed" ] || exit 0',
    `printf '%s\\n' "$changed" | while IFS= read -r path; do`,
    `  case "$reviewed" in *"\n$path\n"*) ;;`,
    `    *) printf 'A hook added %s to the commit, and that was not reviewed.\\n' "$path" >&2; exit 1 ;;`,
    '  esac',
    'done',
  ];
}
