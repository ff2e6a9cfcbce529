import { z } from 'zod';
import type { ReviewAssignment } from '../../agents/prompts.ts';
import { type Claim, claimSchema, type Finding } from '../../model/finding.ts';
import { groupBy } from '../../model/group-by.ts';
import type { Run } from '../run.ts';

// A review's answer is not always all that stands against a change. Another run may use it only with the rest.

/** `isOwn`: the reviewer had raised it itself. */
export const unsaidSchema = claimSchema.extend({ isOwn: z.boolean() });
export type Unsaid = z.infer<typeof unsaidSchema>;

/** What it was told not to raise and, when it read only what is new, its own unresolved findings whose lines have changed. */
export function listUnsaid(agent: string, { settled, displaced, lens, lastSeenTree }: ReviewAssignment): Unsaid[] {
  const isOwn = ({ credits }: Finding): boolean =>
    credits.some((credit) => credit.stage === agent && credit.lens === lens);
  return [...settled, ...(lastSeenTree ? displaced.filter(isOwn) : [])].map((finding) => ({
    ...claimSchema.parse(finding),
    isOwn: isOwn(finding),
  }));
}

/** The same words can be about several places. Unless as many are known, nothing says which of them is missing. */
export function withoutKnown<Item extends Claim>(claims: readonly Item[], known: readonly Claim[]): Item[] {
  const identify = ({ file, claim }: Claim): string => `${file}\0${claim}`;
  const knownAlike = groupBy(known, identify);
  return [...groupBy(claims, identify)].flatMap(([identity, alike]) =>
    alike.length > (knownAlike.get(identity)?.length ?? 0) ? alike : [],
  );
}

/** A fix can draw in a file whose own changes the selection left out. A re-review then reads only the fix in it. */
export async function hasUnreadFiles(run: Run, { lastSeenTree }: ReviewAssignment): Promise<boolean> {
  const { change, unfixedTree } = run.frozen;
  const chosen = new Set(change.paths);
  const drawnIn = (await run.reviewable()).files.filter(({ path }) => !chosen.has(path));
  if (!lastSeenTree || drawnIn.length === 0) return false;
  const edited = new Set(await run.store.changedPaths(await run.store.treeOf(change.base), unfixedTree));
  return drawnIn.some(({ path }) => edited.has(path));
}
