export interface Problem {
  message: string;
  suggestion: string;
}

/** A failure that the user can act on: it names the cause and the next step. */
export class LappingError extends Error {
  readonly suggestion: string;

  constructor(message: string, suggestion: string, options?: ErrorOptions) {
    super(message, options);
    this.name = 'LappingError';
    this.suggestion = suggestion;
  }
}

export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

// Node names a cause by its code, and git in the C library's words or its own.
const OUT_OF_SPACE = /\b(ENOSPC|EDQUOT)\b|no space left on device|out of disk ?space|disk quota exceeded/i;
const FREE_SPACE =
  'Free some disk space for the repository and the temporary directory (TMPDIR), then try again. A run that had begun goes on with `lapping resume`.';

const SYSTEM_SUGGESTIONS: [RegExp, string][] = [
  [OUT_OF_SPACE, FREE_SPACE],
  [
    /\b(EACCES|EPERM)\b|permission denied/i,
    'Check the permissions of that path, or leave the sandbox that forbids it, then try again.',
  ],
  [
    /\bEROFS\b|read-only file system/i,
    "That path is on a read-only file system. Run lapping where it can write: in a coding agent's sandbox, ask the user to approve the command outside it.",
  ],
  // Git often keeps the system's reason to itself, and it is nearly always this one.
  [/(unable to|failed to|couldn't) write/i, `The disk may be full. ${FREE_SPACE}`],
];

export function isOutOfSpace(message: string): boolean {
  return OUT_OF_SPACE.test(message);
}

/** The next step when an error's text blames the system rather than lapping or the repository. */
export function systemSuggestion(message: string): string | undefined {
  return SYSTEM_SUGGESTIONS.find(([cause]) => cause.test(message))?.[1];
}

export function toProblem(error: unknown): Problem {
  if (error instanceof LappingError) return { message: error.message, suggestion: error.suggestion };
  return {
    message: errorMessage(error),
    suggestion:
      systemSuggestion(errorCode(error) ?? '') ??
      'Try again. If it fails the same way, run with LAPPING_DEBUG=1 and report the stack trace as a bug.',
  };
}
