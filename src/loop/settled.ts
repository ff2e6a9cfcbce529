import { judgeScope } from '../gate/scope.ts';
import { readSettled, settledFile, writeSettled } from '../journal/settled.ts';
import { type Finding, isSettled } from '../model/finding.ts';
import { isSecret } from '../model/rule.ts';
import type { RunState } from '../model/state.ts';
import { sha256, unique } from '../model/text.ts';
import { lstatIfPresent } from '../process/files.ts';
import { FileLines } from '../triage/file-lines.ts';
import { relocateAll } from '../triage/locate.ts';
import { scopeOf } from './fixes/measure-fix.ts';
import type { Run } from './run.ts';

/** The files that these claims are about, as they are now. */
export async function readLines(run: Run, claims: readonly { file: string }[]): Promise<Map<string, FileLines>> {
  const paths = unique(claims.map(({ file }) => file)).filter((path) => !run.absentPaths.has(path));
  const texts = await run.store.readTexts(run.frozen.tree, paths);
  return new Map([...texts].map(([path, text]) => [path, new FileLines(text)]));
}

/** What earlier runs on this branch settled, as far as the code that it is about is unchanged. */
export async function readRecallable(run: Run, isWanted: (finding: Finding) => boolean): Promise<Finding[]> {
  const { isPrivate } = run.filter();
  const stored = readSettled(settledFile(run.repository, run.frozen.snapshot.branch))
    .filter(isWanted)
    .filter(
      (finding) => !isPrivate(finding.file) && !isLetInNow(run, finding) && !isForOtherPurpose(run.state, finding),
    );
  return relocateAll(stored, await readLines(run, stored)).map(withoutPrunedPatch);
}

export async function recallStep(run: Run): Promise<void> {
  const findings = await readRecallable(run, ({ rule }) => !rule);
  run.emit({
    type: 'settled-recalled',
    findings: findings.map((finding, index) => ({ ...finding, id: `S${index + 1}` })),
  });
}

function withoutPrunedPatch(finding: Finding): Finding {
  const { parked } = finding.standing;
  if (!parked?.patchFile || lstatIfPresent(parked.patchFile)) return finding;
  return { ...finding, standing: { ...finding.standing, parked: { ...parked, patchFile: undefined } } };
}

/** A fix that was held back gets another go once the user has said that it may land: by the flag, or in the contract. */
function isLetInNow(run: Run, { standing: { heldBack, breaches = [] } }: Finding): boolean {
  if (!heldBack) return false;
  if (run.state.plan.onStretch === 'widen') return true;
  const isOnlyAboutFiles =
    breaches.length > 0 && breaches.every(({ rule }) => rule === 'outside' || rule === 'non-goal');
  const lines = new Map(breaches.map(({ path }) => [path, 1]));
  return isOnlyAboutFiles && judgeScope(lines, new Map(), scopeOf(run)).length === 0;
}

function purposeOf({ contract }: RunState): string {
  return sha256(JSON.stringify([contract?.terms.goal, contract?.terms.doneWhen]));
}

/** What was out of scope for one goal may be the very point of the next that the user gives. */
function isForOtherPurpose(state: RunState, { standing, purpose }: Finding): boolean {
  const wasOutOfScope =
    standing.status === 'deferred' && !standing.heldBack && !standing.isUsersChoice && !standing.isDoubtful;
  return wasOutOfScope && state.plan.given !== undefined && purpose !== purposeOf(state);
}

/** Leaves this run's decisions for the next. One that it only repeated keeps its first wording, so that none drifts. */
export function saveSettled(run: Run): void {
  const { state } = run;
  const originOf = ({ origin, id }: Finding): string => origin ?? `${state.run}/${id}`;
  const own = state.findings.filter((finding) => !isSecret(finding) && !finding.standing.settledIn);
  if (own.length === 0) return;
  const file = settledFile(run.repository, run.frozen.snapshot.branch);
  const replaced = new Set(
    [...own, ...state.panel.absorbed.filter(({ standing }) => !standing.settledIn)].map(originOf),
  );
  const isDecided = (finding: Finding): boolean =>
    isSettled(finding) && (!finding.isAdvice || finding.standing.isUsersChoice === true);
  const settled = own.filter(isDecided).map((finding): Finding => {
    const { parked } = finding.standing;
    const standing = {
      ...finding.standing,
      settledIn: state.run,
      parked: parked && { ...parked, from: undefined, to: undefined },
    };
    return { ...finding, origin: originOf(finding), purpose: purposeOf(state), standing };
  });
  const stored = readSettled(file);
  const others = stored.filter(({ origin = '' }) => !replaced.has(origin));
  if (settled.length > 0 || others.length < stored.length) writeSettled(file, [...others, ...settled]);
}
