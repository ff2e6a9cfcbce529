import { z } from 'zod';

/** The coding agent that made a decision in the user's place. Absent when the user made it. */
export const decidedBySchema = z.string().optional();

export const wideningSchema = z.object({
  paths: z.array(z.string()),
  /** What else was allowed, in words. */
  allowances: z.array(z.string()).default([]),
  decidedBy: decidedBySchema,
});
export type Widening = z.infer<typeof wideningSchema>;

export function describeDecider(agent: string | undefined): string {
  return agent === undefined ? 'you' : `the calling agent (${agent})`;
}
