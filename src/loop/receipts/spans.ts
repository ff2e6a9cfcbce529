import { findIgnored } from '../../git/worktree.ts';
import { isFromPlan, lastRuling } from '../../model/build-state.ts';
import type { SetAside, SkippedFile } from '../../model/change.ts';
import type { ReceiptReview } from '../../model/receipt.ts';
import { contractFiles, isUsable } from '../../model/state.ts';
import type { Unit } from '../../model/unit.ts';
import { describeFinish, describeUnit } from '../../report/receipt.ts';
import type { Run } from '../run.ts';

/** The other reasons are about the working tree. `private` is for a credentials file that was deleted. */
const SKIPPED_IN_COMMITS: SkippedFile['reason'][] = ['binary', 'generated', 'lock', 'submodule', 'private'];

/** Commits that were reviewed as one change: a finishing pass, a requirement, or a step of a plan. */
export interface Span {
  base: string | null;
  tip: string | null;
  /** What passed, where that is more than `tip` holds. */
  uncommittedTree?: string;
  review: ReceiptReview;
  /** The trees that a reviewer read. */
  readTrees: ReadonlySet<string>;
  /** In a plan: the last commit that was graded, and the commit of the plan itself that came before the step. */
  graded?: { until: string; after?: string };
  setAside: SetAside;
  /** Why no reviewer had to read a path. */
  skipped: ReadonlyMap<string, string>;
}

/** `units` are those of a build that are to have receipts. */
export async function spansOf(run: Run, units: readonly Unit[]): Promise<Span[]> {
  const spans = isFromPlan(run.state) ? units.flatMap((unit) => spanOfStep(run, unit)) : [spanOfChange(run, units[0])];
  if (!(await hasHiddenContract(run))) return spans;
  return spans.map(({ review, ...span }) => ({
    ...span,
    review: { ...review, contract: review.contract && { ...review.contract, terms: null } },
  }));
}

function spanOfChange({ state, frozen }: Run, unit?: Unit): Span {
  const { change, snapshot, tree, setAside } = frozen;
  const rounds = state.stages.flatMap(({ skipped, rounds }) => (skipped ? [] : rounds.filter(isUsable)));
  return {
    base: change.base,
    tip: snapshot.head,
    uncommittedTree: tree === snapshot.headTree ? undefined : tree,
    review: unit ? describeUnit(state, unit, lastRuling(unit)?.tree ?? tree) : describeFinish(state),
    readTrees: new Set(rounds.map((round) => round.tree)),
    setAside,
    skipped: new Map(reasonsOf(change.skipped)),
  };
}

function spanOfStep({ state, journal, frozen }: Run, unit: Unit): Span[] {
  const { base, endedAt, record, commits } = unit;
  const tree = lastRuling(unit)?.tree;
  if (!endedAt || !tree) return [];
  const inSteps = new Set(state.build.units.flatMap((each) => each.commits));
  const isOnPlan = base !== null && !inSteps.has(base) && state.commits.some(({ id }) => id === base);
  // The state has moved on to later steps.
  const events = journal.read();
  const described = events.findLast(
    (event) => event.type === 'frozen' && event.tree === tree && event.change.base === base,
  );
  const { change, setAside } = described?.type === 'frozen' ? described : frozen;
  const documents = [record, state.plan.build?.planFile].flatMap((path) => (path ? [[path, 'plan'] as const] : []));
  const planParent = (): string | null => {
    const made = events.findIndex((event) => event.type === 'committed' && event.commit === base);
    return events.slice(0, made).findLast((event) => event.type === 'commit-intended')?.intent.parent ?? null;
  };
  return [
    {
      base: isOnPlan ? planParent() : base,
      tip: commits.at(-1) ?? endedAt,
      review: describeUnit(state, unit, tree),
      readTrees: new Set([tree]),
      graded: { until: endedAt, after: isOnPlan ? base : undefined },
      setAside,
      skipped: new Map([...reasonsOf(change.skipped), ...documents]),
    },
  ];
}

function reasonsOf(skipped: readonly SkippedFile[]): (readonly [string, string])[] {
  return skipped.flatMap(({ path, reason }) => (SKIPPED_IN_COMMITS.includes(reason) ? [[path, reason] as const] : []));
}

/** The words of a file that stays out of the commits must stay out of the notes too. */
async function hasHiddenContract(run: Run): Promise<boolean> {
  if (run.state.contract?.isHidden) return true;
  const files = contractFiles(run.state);
  return (
    files.length > 0 && (files.some(run.filter().isPrivate) || (await findIgnored(run.repository, files)).size > 0)
  );
}
