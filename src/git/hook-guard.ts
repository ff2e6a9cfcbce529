import { join } from 'node:path';
import { shellQuote } from '../model/shell-words.ts';
import { isExecutableFile, reservedVariables } from '../process/environment.ts';
import { writePrivateFile } from '../process/files.ts';

// Git reads the index again after pre-commit, and settles the parent after commit-msg.
const GUARDED_HOOKS = ['pre-commit', 'commit-msg'];

const LIST_UNSTAGED = 'git -c core.quotePath=true diff --no-ext-diff --no-relative --no-renames --name-only';

/** Tells a hook which tree lapping has reviewed and is committing. */
export const REVIEWED_TREE_VARIABLE = 'LAPPING_REVIEWED_TREE';

export interface Guard {
  parent: string | null;
  tree: string;
  /** The files that the commit adds or changes, as git prints them with `core.quotePath`, one a line. */
  quotedPaths: string;
}

/** Where the wrappers put the hooks' output, the mark that stays when a hook is killed, and that of a pre-commit hook which said no. */
export function guardFiles(directory: string): Record<'output' | 'running' | 'rejected', string> {
  const file = (name: string): string => join(directory, name);
  return { output: file('output.log'), running: file('running.mark'), rejected: file('rejected.mark') };
}

/**
 * Fills a hooks directory whose scripts run the user's own hooks, then stop the commit
 * if HEAD has moved, or if a path or an unstaged hunk that nobody reviewed has joined the index.
 */
export function writeGuardedHooks(directory: string, hooks: ReadonlyMap<string, string>, guard: Guard): void {
  const { output, running, rejected } = guardFiles(directory);
  writePrivateFile(output, '');
  for (const name of new Set([...hooks.keys(), ...GUARDED_HOOKS])) {
    const hook = hooks.get(name);
    const isRun = hook !== undefined && isExecutableFile(hook);
    const script = [
      '#!/bin/sh',
      // Were lapping killed, a pipe to it would kill the hook too. The wrapper alone holds it, so that lapping waits.
      `exec 9>&2 >> ${shellQuote(output)} 2>&1`,
      'trap : INT TERM HUP',
      ...reservedVariables().map((name) => `unset ${name}`),
      ...['GIT_CONFIG_PARAMETERS', 'GIT_REFLOG_ACTION'].map(restoreVariable),
      `export ${REVIEWED_TREE_VARIABLE}=${guard.tree}`,
      // Listing takes a look at every file, and only a hook can stage a hunk between the two lists.
      ...(GUARDED_HOOKS.includes(name)
        ? [isRun ? `unstaged_before=$(${LIST_UNSTAGED}) || exit 1` : 'unstaged_before=']
        : []),
      ...(isRun ? hookLines(hook, running, name === 'pre-commit' ? rejected : undefined) : []),
      ...(GUARDED_HOOKS.includes(name) ? guardLines(guard) : []),
    ];
    writePrivateFile(join(directory, name), `${script.join('\n')}\n`, 0o700);
  }
}

function hookLines(hook: string, running: string, rejected?: string): string[] {
  return [
    `(umask 077; : > ${shellQuote(running)})`,
    `${shellQuote(hook)} "$@" 9>&-; status=$?`,
    `[ "$status" -gt 128 ] || rm -f ${shellQuote(running)}`,
    // From 126 on, it could not be started or was killed, which says nothing about the commit.
    ...(rejected ? [`[ "$status" -eq 0 ] || [ "$status" -ge 126 ] || (umask 077; : > ${shellQuote(rejected)})`] : []),
    '[ "$status" -eq 0 ] || exit "$status"',
  ];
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
    `reviewed=${shellQuote(quotedPaths)}`,
    `changed=$(git -c core.quotePath=true diff-index --cached --name-only --no-renames ${tree}) || exit 1`,
    '[ -n "$changed" ] || exit 0',
    `unstaged_after=$(${LIST_UNSTAGED}) || exit 1`,
    `lists() { case "\n$1\n" in *"\n$2\n"*) return 0 ;; *) return 1 ;; esac; }`,
    `refuse() { printf 'A hook added %s to the commit, and that was not reviewed.\\n' "$1" >&2; exit 1; }`,
    `printf '%s\\n' "$changed" | while IFS= read -r path; do`,
    '  lists "$reviewed" "$path" || refuse "$path"',
    '  if lists "$unstaged_before" "$path" && ! lists "$unstaged_after" "$path"; then refuse "the unstaged part of $path"; fi',
    'done',
  ];
}
