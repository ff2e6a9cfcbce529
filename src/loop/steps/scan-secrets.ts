import type { FileDiff } from '../../git/reviewable.ts';
import type { EventOf } from '../../model/event.ts';
import type { Finding, Move } from '../../model/finding.ts';
import { matchPaths } from '../../model/paths.ts';
import { RULES_STAGE } from '../../model/plan.ts';
import { SECRET_RULE } from '../../model/rule.ts';
import { findingsNumbered, type RunState } from '../../model/state.ts';
import { findSecrets, type Secret, scanSecrets } from '../../rules/secrets.ts';
import { anchorOf } from '../../triage/file-lines.ts';
import { findingId } from '../../triage/merge.ts';
import type { Run } from '../run.ts';

const MAX_SCANNED_BYTES = 32 * 1024 * 1024;

/** Waived ones too. */
export async function secretsIn(run: Run, files: readonly FileDiff[], tree: string): ReturnType<typeof scanSecrets> {
  const isAllowed = matchPaths(run.state.plan.allowSecretsIn, { anywhere: true });
  const patches = new Map(
    files.flatMap(({ path, after, patch }) => (after && !isAllowed(path) ? [[path, patch]] : [])),
  );
  const secrets = [];
  for await (const [path, text] of run.store.eachText(tree, [...patches.keys()]))
    secrets.push(await scanSecrets([{ path, patch: patches.get(path), text }]));
  return secrets.flat();
}

/** Runs whatever the stages are, since no other step can take a secret back from a vendor. */
export async function scanSecretsStep(run: Run): Promise<void> {
  const { files, unreviewedText } = await run.reviewable();
  run.emit(secretsScanned(run.state, await secretsIn(run, [...files, ...unreviewedText], run.frozen.tree)));
}

export function secretsScanned(
  state: RunState,
  found: readonly (Secret & { isWaived: boolean })[],
): EventOf<'secrets-scanned'> {
  const secrets = found.filter(({ isWaived }) => !isWaived);
  const waived = found.flatMap(({ isWaived, path, line }) => (isWaived ? `${path}:${line} (${SECRET_RULE})` : []));
  const isSame = (finding: Finding, secret: Secret): boolean =>
    finding.file === secret.path && finding.anchor === anchorOf(secret.lineText);
  const known = state.findings.filter(({ rule, standing }) => rule === SECRET_RULE && standing.status !== 'fixed');

  const moves = known
    .filter((finding) => finding.standing.status === 'open' && !secrets.some((secret) => isSame(finding, secret)))
    .map(({ id }): Move => ({ id, standing: { status: 'fixed', reason: 'you removed or waived it' } }));
  const findings = secrets
    .filter((secret) => !known.some((finding) => isSame(finding, secret)))
    .map(
      ({ path, line, kind, lineText }, index): Finding => ({
        id: findingId(findingsNumbered(state) + index),
        file: path,
        line,
        severity: 'critical',
        category: 'security',
        claim: `This line looks like ${kind}.`,
        fix: 'Read it from the environment or a secret store. If it is real and was ever pushed, replace it.',
        credits: [{ stage: RULES_STAGE, label: RULES_STAGE }],
        rule: SECRET_RULE,
        anchor: anchorOf(lineText),
        standing: { status: 'open', reason: 'a likely secret is never shown to a model' },
      }),
    );
  return { type: 'secrets-scanned', findings, moves, waived };
}

/** Changed files outside the selection are in no diff, but would be in the copy. These must not be. */
export async function unchosenWithSecrets(run: Run, paths: readonly string[]): Promise<Set<string>> {
  const entries = await run.store.entries(run.frozen.tree);
  const sizes = await run.store.sizes(paths.flatMap((path) => entries.get(path)?.id ?? []));
  const total = [...sizes.values()].reduce((sum, size) => sum + (size || 0), 0);
  // What is too much to scan is withheld whole.
  if (total > MAX_SCANNED_BYTES) return new Set(paths);
  const texts = await run.store.readTexts(run.frozen.tree, paths);
  const secrets = await findSecrets(
    [...texts].map(([path, text]) => ({ path, text })),
    { honourWaivers: true },
  );
  return new Set(secrets.map(({ path }) => path));
}
