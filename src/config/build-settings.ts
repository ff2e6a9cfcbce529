import { z } from 'zod';
import { AXIS_NAME, MAX_AXES, MAX_ROUNDS, TOP_SCORE } from '../model/build-limits.ts';
import { withForwardSlashes } from '../model/paths.ts';

const text = z.string().trim().min(1).max(1000);
const axis = z.string().regex(AXIS_NAME, 'expected a short name, such as "accessibility"');

export const buildSettingsSchema = z.strictObject({
  plan: text.transform(withForwardSlashes).optional(),
  rounds: z.number().int().min(1).max(MAX_ROUNDS).optional(),
  threshold: z.number().int().min(1).max(TOP_SCORE).optional(),
  axes: z
    .array(axis)
    .min(1)
    .max(MAX_AXES)
    .refine((axes) => new Set(axes).size === axes.length, 'expected each axis once')
    .optional(),
  builderRole: text.optional(),
  reviewerRole: text.optional(),
  blockers: z.array(text).optional(),
  reviews: text.transform(withForwardSlashes).optional(),
  branchFor: z
    .union([z.enum(['always', 'never']), z.array(text)], 'expected "always", "never" or a list of topics and globs')
    .optional(),
  push: z.boolean().optional(),
  openPullRequest: z.boolean().optional(),
  merge: z.boolean().optional(),
});
export type BuildSettings = z.infer<typeof buildSettingsSchema>;

/** Key by key. A repository can add to what blocks a step, never take away from it. */
export function combineBuild(user: BuildSettings = {}, project: BuildSettings = {}): BuildSettings {
  return { ...user, ...project, blockers: [...(user.blockers ?? []), ...(project.blockers ?? [])] };
}
