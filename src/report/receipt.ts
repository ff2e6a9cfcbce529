import { type Contract, contractForGoal } from '../model/contract.ts';
import { type Finding, type Outcome, outcomeOf } from '../model/finding.ts';
import { LEFT_OUT } from '../model/fix.ts';
import { groupBy } from '../model/group-by.ts';
import type { LocalFolders } from '../model/paths.ts';
import type { PathGroup, ReceiptReview, ReceiptsOutcome } from '../model/receipt.ts';
import { shortCommit } from '../model/short-ids.ts';
import { currentChecks, findingsWithIds, hasReviewed, lastRound, type RunState } from '../model/state.ts';
import { listSome, plainLine, shorten, unique } from '../model/text.ts';
import type { Unit } from '../model/unit.ts';
import { reportFindings } from './findings.ts';
import { withoutLocalPaths } from './local-paths.ts';

// Notes get pushed. So a receipt holds no claim of a finding, no code and no output, and all of it is bounded.

const MAX_ITEMS = 10;
const MAX_PATHS = 5;
const MAX_TEXT = 200;
const MAX_GOAL = 1000;

/** Where people and machines keep their files. Any other absolute path is more likely a route of the project's. */
const MACHINE_PATH =
  /(?<![\w.~/-])(?:file:\/\/)?\/(?:home|Users|root|tmp|var|opt|mnt|media|srv|private|Volumes|usr|nix)\/[^\s`'")]*/g;

export function describeFinish(state: RunState): ReceiptReview {
  const reviewers = state.stages.filter(hasReviewed).map((stage) => ({
    name: stage.name,
    model: stage.rounds.findLast(({ model }) => model !== undefined)?.model ?? null,
    rounds: stage.rounds.length,
    status: lastRound(stage)?.status ?? '',
  }));
  const unread = reportFindings(state, state.findings).flatMap(({ id, outcome, reReviewed }) =>
    outcome === 'fixed' && !reReviewed ? id : [],
  );
  const fixes = state.fixes.filter(({ ids }) => ids.some((id) => unread.includes(id)));
  const isPicked =
    state.findings.some(({ standing }) => standing.reason === LEFT_OUT && !standing.settledIn) || undefined;
  return {
    ...tally(state, state.findings, state.frozen?.tree),
    reviewedBy: reviewers.length > 0 ? 'model' : 'rules',
    preset: 'finish',
    contract: state.contract ? { source: state.contract.source, terms: state.contract.terms } : null,
    reviewers,
    helpers: state.helpers.map(({ role, agent, model = null }) => ({ role, name: agent, model })),
    notReReviewed: {
      count: unread.length,
      findings: unread,
      paths: unique(fixes.flatMap(({ paths }) => paths)),
      isPicked,
    },
  };
}

/** Each round of a build is graded whole, so there is no fix that went unread. */
export function describeUnit(state: RunState, unit: Unit, tree: string): ReceiptReview {
  const grades = unit.rounds.flatMap(({ grade }) => grade ?? []);
  const last = grades.findLast((grade) => grade.tree === tree)?.reviewer;
  const source = unit.step ? 'plan' : (state.contract?.source ?? 'requirement');
  return {
    ...tally(state, findingsWithIds(state, unit.findingIds), tree),
    reviewedBy: last ? 'model' : 'rules',
    preset: 'build',
    contract: { source, terms: unit.contract ?? contractForGoal(unit.title) },
    reviewers: last
      ? [{ name: last.stage, model: last.model ?? null, rounds: grades.length, status: unit.outcome ?? '' }]
      : [],
    helpers: unit.rounds.map(({ builder }) => ({ role: 'build', name: builder.stage, model: builder.model ?? null })),
    notReReviewed: { count: 0, findings: [], paths: [] },
  };
}

function tally(state: RunState, findings: Finding[], tree?: string): Pick<ReceiptReview, 'outcomes' | 'checks'> {
  const having = (outcome: Outcome): number => findings.filter((finding) => outcomeOf(finding) === outcome).length;
  const checks = currentChecks(state, tree);
  const green = checks.filter(({ status }) => status === 'green').length;
  return {
    outcomes: { fixed: having('fixed'), deferred: having('deferred'), rejected: having('rejected') },
    checks: { green, red: checks.length - green },
  };
}

/** As it may leave this machine. Secrets are masked before this, since one that was cut short is not recognised. */
export function forSharing(review: ReceiptReview, folders: LocalFolders): ReceiptReview {
  const clean = (text: string, limit = MAX_TEXT): string =>
    shorten(plainLine(withoutLocalPaths(text, folders).replace(MACHINE_PATH, '(path)')), limit);
  const cleanAll = (items: string[]): string[] => items.slice(0, MAX_ITEMS).map((item) => clean(item));
  const cleanTerms = ({ goal, inScope, nonGoals, doneWhen }: Contract): Contract => ({
    goal: clean(goal, MAX_GOAL),
    inScope: cleanAll(inScope),
    nonGoals: cleanAll(nonGoals),
    doneWhen: cleanAll(doneWhen),
  });
  // A local model goes by the path of its file.
  const cleanAgents = <Agent extends { name: string; model: string | null }>(agents: Agent[]): Agent[] =>
    [...new Map(agents.map((agent) => [JSON.stringify(agent), agent])).values()].slice(-MAX_ITEMS).map((agent) => ({
      ...agent,
      name: clean(agent.name),
      model: agent.model && clean(agent.model.replace(/^\/.*\//, '')),
    }));
  const { contract, notReReviewed: unread } = review;
  return {
    ...review,
    contract: contract && { ...contract, terms: contract.terms && cleanTerms(contract.terms) },
    reviewers: cleanAgents(review.reviewers),
    helpers: cleanAgents(review.helpers),
    notReReviewed: { ...unread, findings: unread.findings.slice(0, MAX_ITEMS), paths: somePaths(unread.paths) },
  };
}

function somePaths(paths: readonly string[]): string[] {
  return paths.slice(0, MAX_PATHS).map((path) => shorten(plainLine(path), MAX_TEXT));
}

/** Leaves out the paths that have no reason. */
export function groupPaths(paths: readonly string[], reasonFor: (path: string) => string | undefined): PathGroup[] {
  return [...groupBy(paths, (path) => reasonFor(path) ?? '')].flatMap(([reason, group]) =>
    reason === '' ? [] : { reason, count: group.length, paths: somePaths(group) },
  );
}

/** What a run's report has to say of its receipts. That they were written goes without saying. */
export function describeReceipts({ failure, partlyReviewed }: ReceiptsOutcome): string[] {
  if (failure !== undefined) return [failure];
  const ids = listSome(partlyReviewed.map(shortCommit));
  return ids ? [`Not all of ${ids} was reviewed, so \`lapping verify\` will name a gap.`] : [];
}
