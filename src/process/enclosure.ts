import { type Problem, systemSuggestion } from '../model/error.ts';
import { findCallingAgent } from './calling-agent.ts';
import { whyUnwritable } from './files.ts';

// What a coding agent's sandbox looks like from the inside; docs/doctor.md has a table.

/** Its only way out is a proxy, which refuses every host that the user has not allowed. */
export function isInClaudeSandbox(): boolean {
  return Boolean(process.env.SANDBOX_RUNTIME && process.env.CLAUDECODE);
}

/** For a limit that has been seen. The variables alone prove none: Codex sets its own for a command that it lets out too. */
export function howToLeaveSandbox(): string | undefined {
  const agent = findCallingAgent();
  return (
    agent &&
    `Run lapping outside ${agent}'s sandbox: ask the user to approve the command there, or to run it in a terminal.`
  );
}

/** `what` names the folder's use, as in "lapping keeps its runs". */
export function findUnwritable(folder: string, what: string): Problem | undefined {
  const code = whyUnwritable(folder);
  if (!code) return undefined;
  const leave = code === 'EACCES' ? undefined : howToLeaveSandbox();
  return {
    message: `${folder}, where ${what}, is read-only here`,
    suggestion: leave ?? systemSuggestion(code) ?? '',
  };
}

export function findUnwritableGitDirectory(stateDirectory: string): Problem | undefined {
  const problem = findUnwritable(stateDirectory, 'lapping keeps its runs');
  return (
    problem && {
      message: `${problem.message}.`,
      suggestion: `${problem.suggestion} \`git diff HEAD | lapping review --patch -\` applies the rules alone, and writes nothing.`,
    }
  );
}
