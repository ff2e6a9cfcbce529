import type { HookName } from '../../model/hooks.ts';

export const HOOK_COMMANDS: Record<HookName, string> = {
  'pre-commit': 'lapping pre-commit',
  'pre-push': 'lapping verify --pre-push',
};

export const BLOCK_REMOVAL = 'delete the lines from lapping:begin to lapping:end';

const IS_INSTALLED = 'command -v lapping > /dev/null';
const UNCHECKED: Record<HookName, string> = {
  'pre-commit': 'its rules did not check this commit',
  'pre-push': 'the receipts of this push were not verified',
};

const CALLS: Record<HookName, string[]> = {
  'pre-commit': [`  ${HOOK_COMMANDS['pre-commit']} || exit`],
  'pre-push': [
    '  lapping_refs=$(cat)',
    '  if [ -n "$lapping_refs" ]; then',
    `    printf '%s\\n' "$lapping_refs" | ${HOOK_COMMANDS['pre-push']} "$1" "$2" || exit`,
    "    # Puts git's lines back on stdin, for whatever runs next.",
    '    exec << LAPPING_REFS',
    '$lapping_refs',
    'LAPPING_REFS',
    '  fi',
  ],
};

/** Someone who has no lapping can still commit and push, and is told what that means. */
function sayMissing(hook: HookName): string {
  return `echo "lapping is not on PATH, so ${UNCHECKED[hook]}." >&2`;
}

/** POSIX shell that ends the script only if lapping says no, and leaves its arguments and stdin as they were. */
export function hookBlock(hook: HookName): string[] {
  return [
    '# lapping:begin (to remove this hook, delete down to lapping:end)',
    ...[`if ${IS_INSTALLED}; then`, ...CALLS[hook], 'else', `  ${sayMissing(hook)}`, 'fi'],
    '# lapping:end',
  ];
}

/** The same as one command, for a manager's settings. */
export function hookOneLiner(hook: HookName, args = ''): string {
  return `sh -c 'if ${IS_INSTALLED}; then ${HOOK_COMMANDS[hook]}${args && ` ${args}`}; else ${sayMissing(hook)}; fi'`;
}

/** Also where the user wrote the call, or has changed ours. */
export function callsLapping(text: string, hook: HookName): boolean {
  return text.split('\n').some((line) => line.replace(/(^|\s)#.*/s, '').includes(HOOK_COMMANDS[hook]));
}

/** Git gives a file with no `#!` to the shell. One that hands itself to another program only starts as shell. */
export function isShellScript(text: string): boolean {
  if (/[\0\uFFFD]|exec\b.*\s"?\$0"?(\s|$)/.test(text)) return false;
  return !text.startsWith('#!') || /^#![ \t]*\S*\/(env[ \t]+(-S[ \t]+)?)?(ba|da|z|k|a)?sh(\s|$)/.test(text);
}

/**
 * The block goes first, since the script may end in `exit` or `exec`. Before version 9 husky's own line starts the
 * script again, so the block follows that. Its lines end in LF whatever the file's do: a shell would keep the CR.
 */
export function withHookBlock(script: string, hook: HookName): string {
  const text = script || '#!/bin/sh\n';
  const [head = ''] = /^[\s\S]*?(^|\n)\. .*\/husky\.sh"?[^\n]*\n?/.exec(text) ?? /^#![^\n]*\n?/.exec(text) ?? [];
  const rest = text.slice(head.length);
  const gap = /^(\r?\n|$)/.test(rest) ? '' : '\n';
  return `${head}${/(^|\n)$/.test(head) ? '' : '\n'}${hookBlock(hook).join('\n')}\n${gap}${rest}`;
}
