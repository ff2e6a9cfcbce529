import {
  COVERAGE_VERSION,
  type CommitCoverage,
  type Cover,
  type Coverage,
  type Gap,
  type Judgement,
} from '../model/coverage.ts';
import type { Problem } from '../model/error.ts';
import { groupBy } from '../model/group-by.ts';
import { NOTES_REF, type PathGroup, type Receipt } from '../model/receipt.ts';
import { shortCommit } from '../model/short-ids.ts';
import { count, listSome, plainLine, shorten } from '../model/text.ts';
import type { Paint } from './paint.ts';
import { VERDICT_COLOURS } from './text.ts';

const MAX_REASON = 500;
const MAX_SUBJECT = 72;
const MAX_LISTED = 50;

const UNREVIEWED_WORDS = new Map([
  ['private', 'private'],
  ['excluded', 'left out by --exclude'],
  ['not-chosen', 'outside the chosen paths'],
  ['hook', 'changed by a commit hook'],
  ['after-review', 'changed after the review'],
]);

/** A run reviews a commit against its parent, and never reads a private file. */
export function isClosedByRun({ gap, commit }: Judgement): boolean {
  return gap !== undefined && gap !== 'private-paths' && commit.parents.length > 0;
}

export function reportCommit(judgement: Judgement, command: string | null): CommitCoverage {
  const { commit, how = 'exact', gap, receipt } = judgement;
  return {
    commit: commit.id,
    subject: commit.subject,
    covered: !gap,
    how: gap ? null : how,
    gap: gap ?? null,
    reason: shorten(plainLine(gap ? describeGap(gap, receipt) : describeCover(how, judgement)), MAX_REASON),
    command: isClosedByRun(judgement) ? command : null,
    receipt: receipt ?? null,
  };
}

function describeCover(how: Cover, { commit, receipt }: Judgement): string {
  if (!receipt) return how === 'empty' ? 'it changes nothing' : 'a clean merge, which adds nothing of its own';
  const { commit: was, reviewers, reviewedBy, notReReviewed } = receipt;
  const origin = was ? shortCommit(was.id) : 'uncommitted work that passed';
  const histories: Partial<Record<Cover, string>> = {
    'same-tree': 'committed by hand as it passed',
    reworded: `reworded from ${origin}`,
    rebased: `rebased from ${origin}${was && was.message !== commit.message ? ', with a new message' : ''}`,
    squashed: 'squashed from commits that passed together',
  };
  const names = reviewers.map(({ name, model }) => (model ? `${name} (${model})` : name));
  return [
    histories[how] ?? [],
    was ? [] : 'that holds only in this worktree, until `lapping` is run again to write a note',
    reviewedBy === 'model' ? `reviewed by ${listSome(names)}` : 'passed the rules; no model reviewed it',
    reviewers.some(({ status }) => status === 'accepted') ? 'accepted without its approval' : [],
    receipt.unreviewed.length > 0 ? describeUnreviewed(receipt) : [],
    // Whether a file is generated is the change's own word.
    receipt.skipped.flatMap((group) => (group.reason === 'generated' ? `not read: ${describePaths(group)}` : [])),
    notReReviewed.isPicked ? 'its author picked among the fixes, and no reviewer read that combination' : [],
    notReReviewed.count > 0 ? `${count(notReReviewed.count, 'fix', 'fixes')} of its run not re-reviewed` : [],
  ]
    .flat()
    .join('; ');
}

function describeGap(gap: Gap, receipt: Receipt | undefined): string {
  switch (gap) {
    case 'no-receipt':
      return 'no receipt: no run passed it, or it has been edited since';
    case 'edited':
      return `edited since it passed${receipt?.commit ? ` as ${shortCommit(receipt.commit.id)}` : ''}`;
    case 'merge':
      return 'no receipt for this merge, which is not one that git makes by itself';
    case 'later-commits':
      return 'it passed only together with later work, which is not all here as it was reviewed';
    case 'unreviewed-paths':
    case 'private-paths':
      return describeUnreviewed(receipt);
    case 'rules-only':
      return 'it passed the rules alone, and no model reviewed it';
    case 'damaged':
      return 'its note is damaged, and holds no receipt that can be read';
    case 'newer':
      return 'its receipt was written by a newer lapping';
  }
}

function describeUnreviewed(receipt: Receipt | undefined): string {
  return `not reviewed: ${(receipt?.unreviewed ?? []).map(describePaths).join('; ')}`;
}

function describePaths({ reason, count: all, paths }: PathGroup): string {
  const rest = all > paths.length ? ` and ${all - paths.length} more` : '';
  return `${paths.join(', ')}${rest} (${UNREVIEWED_WORDS.get(reason) ?? reason})`;
}

export function buildCoverage(range: string, commits: CommitCoverage[], { hasNotes }: { hasNotes: boolean }): Coverage {
  const gaps = commits.filter(({ covered }) => !covered);
  const verdict = commits.length === 0 ? 'empty' : gaps.length > 0 ? 'findings' : 'pass';
  const unfetched = {
    message: 'This repository has no receipts at all. Git does not fetch notes by itself.',
    suggestion: `If they were pushed, run \`git fetch origin ${NOTES_REF}:${NOTES_REF}\`.`,
  };
  const obstacles = [...(gaps.length > 0 && !hasNotes ? [unfetched] : []), ...waysOn(gaps)];
  return { formatVersion: COVERAGE_VERSION, verdict, range, commits, obstacles };
}

function waysOn(gaps: readonly CommitCoverage[]): Problem[] {
  const wayOn = ({ gap, command }: CommitCoverage): string => {
    if (gap === 'newer') return 'Upgrade lapping.';
    if (gap === 'private-paths')
      return 'No run reads private files. Look them over yourself, then pass --allow-private.';
    if (command === null) return 'No run can review a commit without a parent. Start the range after it.';
    return `Run \`${command}\`.`;
  };
  return [...groupBy(gaps, wayOn)].map(([suggestion, commits]) => ({
    message: `Not covered: ${listSome(commits.map(({ commit }) => shortCommit(commit)))}.`,
    suggestion,
  }));
}

export function describeCoverage({ verdict, range, commits, obstacles }: Coverage, paint: Paint): string[] {
  const gaps = commits.filter(({ covered }) => !covered);
  // In a long range, what is as expected gives way.
  const listed = commits.length > MAX_LISTED ? commits.filter(({ how }) => how !== 'exact') : commits;
  const total = `${count(commits.length, 'commit')} in ${range}`;
  const summaries = {
    empty: `there is no commit in ${range}.`,
    pass: `${total} ${commits.length === 1 ? 'is' : 'are'} covered.`,
    findings: `${gaps.length} of ${total} ${gaps.length === 1 ? 'is' : 'are'} not covered.`,
  };
  return [
    ...listed.flatMap(({ commit, subject, covered, reason }) => [
      `${covered ? paint('green', 'covered') : paint('red', 'GAP    ')}  ${shortCommit(commit)} ${shorten(plainLine(subject), MAX_SUBJECT)}`,
      `         ${paint('dim', reason)}`,
    ]),
    ...(listed.length > 0 ? [''] : []),
    `${paint('bold', paint(VERDICT_COLOURS[verdict], verdict.toUpperCase()))}: ${plainLine(summaries[verdict])}`,
    ...obstacles.flatMap(({ message, suggestion }) => [`  ${message}`, `  ${paint('cyan', '→')} ${suggestion}`]),
  ];
}
