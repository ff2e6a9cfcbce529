import { isUtf8 } from 'node:buffer';
import type { Finding, Standing, Suggestion } from '../../model/finding.ts';
import type { Fix } from '../../model/fix.ts';
import { maskSecrets } from '../../rules/mask.ts';
import { splitIntoPatches } from '../../triage/attribute.ts';
import type { Consultant } from '../calls/consult.ts';
import { listPieces, withoutPieces } from '../fixes/fix-parts.ts';
import type { Run } from '../run.ts';
import { askForFix } from './fix.ts';

const MAX_QUOTED_PATCH_BYTES = 64 * 1024;

type Suggested = Omit<Suggestion, 'tree'>;

/** Has the findings fixed in the copy and gated as `finish` would, and keeps the result as patches. */
export async function suggestStep(run: Run, consultant: Consultant, step: string, findings: Finding[]): Promise<void> {
  const confirmed = findings.map(
    (finding): Finding => ({
      ...finding,
      standing: { status: 'confirmed', reason: finding.standing.reason, fixCheck: finding.standing.fixCheck },
    }),
  );
  const { helper, accepted, moves } = await askForFix(run, consultant, step, confirmed);
  const results = new Map([
    ...moves.map(({ id, standing }): [string, Suggested] => [id, withoutPatch(standing)]),
    ...(accepted ? await attach(run, accepted, findings) : []),
  ]);
  run.emit({
    type: 'suggested',
    helper,
    moves: findings.map(({ id, standing }) => ({
      id,
      standing: { ...standing, suggestion: { status: 'none', ...results.get(id), tree: run.frozen.tree } },
    })),
  });
}

function withoutPatch({ status, reason, breaches, helperFailed }: Standing): Suggested {
  if (status === 'confirmed') return { status: 'alone' };
  return { status: helperFailed ? 'failed' : 'none', reason: breaches ? `held back: ${reason}` : reason, breaches };
}

async function attach(run: Run, fix: Fix, batch: readonly Finding[]): Promise<[string, Suggested][]> {
  const { pieces } = await listPieces(run, fix.from, fix.to);
  const fixed = batch.filter(({ id }) => fix.ids.includes(id));
  const attached: [string, Suggested][] = [];
  for (const part of splitIntoPatches(pieces, fixed, fix.filesById)) {
    const others = pieces.filter((piece) => !part.pieces.includes(piece));
    const rest = await withoutPieces(run, fix, others);
    if ('conflict' in rest) return fixed.map(({ id }) => [id, { status: 'alone' }]);
    const bytes = await run.store.patch(fix.from, rest.tree, { binary: true });
    const kept = { status: 'attached', patch: await quote(bytes), patchFile: run.journal.savePatch(bytes) } as const;
    const ids = part.findings.map(({ id }) => id);
    for (const id of ids) attached.push([id, { ...kept, alsoFixes: ids.filter((other) => other !== id) }]);
  }
  return attached;
}

/** A patch is quoted exactly or not at all, since a masked one would not apply. */
async function quote(patch: Buffer): Promise<string | undefined> {
  if (patch.length > MAX_QUOTED_PATCH_BYTES || !isUtf8(patch)) return undefined;
  const text = patch.toString('utf8');
  return (await maskSecrets(text)) === text ? text : undefined;
}
