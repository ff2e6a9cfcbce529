import { z } from 'zod';

export const verdictSchema = z.enum(['pass', 'empty', 'error', 'findings', 'incomplete', 'paused', 'mutated']);
export type Verdict = z.infer<typeof verdictSchema>;

export const problemSchema = z.object({ message: z.string(), suggestion: z.string() });

/** Why a run stopped before its end. */
export const haltSchema = problemSchema.extend({
  kind: z.enum([
    'question',
    'fixer',
    'budget',
    'limit',
    'changed',
    'mutated',
    'commit-refused',
    'no-answer',
    'unpublished',
    'interrupted',
    'error',
  ]),
  /** A diff or a program's output, shown under the message. */
  detail: z.string().optional(),
  /** For a usage limit: whose it is and, where that is known, when it ends. */
  agent: z.string().optional(),
  resetsAt: z.iso.datetime().optional(),
});
export type Halt = z.infer<typeof haltSchema>;

/** How much of a diff a halt shows. */
export const MAX_SHOWN_CHARACTERS = 8000;

/** One thing that stands between a run and `pass`. */
export type Obstacle = z.infer<typeof problemSchema> & { verdict: 'findings' | 'incomplete' };
