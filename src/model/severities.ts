// Apart from the finding's schema, since the flags name these, and `--help` need not load zod.

/** Gravest first. */
export const SEVERITIES = ['critical', 'major', 'minor', 'nit'] as const;
