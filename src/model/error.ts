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

const SYSTEM_SUGGESTIONS: Record<string, string> = {
  ENOSPC: 'Free some disk space, then try again.',
  EACCES: 'Check the permissions of that path, then try again.',
  EPERM: 'Check the permissions of that path, then try again.',
  EROFS: 'That path is on a read-only file system. Run lapping where it can write.',
};

export function toProblem(error: unknown): Problem {
  if (error instanceof LappingError) return { message: error.message, suggestion: error.suggestion };
  return {
    message: errorMessage(error),
    suggestion:
      SYSTEM_SUGGESTIONS[errorCode(error) ?? ''] ??
      'Try again. If it fails the same way, run with LAPPING_DEBUG=1 and report the stack trace as a bug.',
  };
}
