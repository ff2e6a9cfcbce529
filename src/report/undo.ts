import type { UndoReport } from '../model/history.ts';
import { shortCommit, shortRun } from '../model/short-ids.ts';
import { count, listSome, plainLine } from '../model/text.ts';
import { type BranchMove, isMoved, isUnfinished, type UndoState } from '../model/undo.ts';

export function buildUndoReport(target: string, undo?: UndoState): UndoReport {
  const { effects, isRedo, origin = target, commits = [], merged = [], hookEdits = [] } = undo?.intent ?? {};
  const switches = effects?.switches;
  const done = isRedo ? 'redone' : 'undone';
  return {
    formatVersion: 1,
    run: undo?.run ?? null,
    target,
    origin,
    outcome: !undo ? 'nothing-to-undo' : isUnfinished(undo) ? 'unfinished' : undo.reason ? 'abandoned' : done,
    reason: undo?.reason,
    branch: effects?.branch ?? null,
    switchedFrom: switches?.fromBranch === switches?.toBranch ? undefined : switches?.fromBranch,
    branches: switches?.moves.filter(isMoved),
    head: effects?.to ?? null,
    commits,
    files: effects?.writes.map(({ path }) => path) ?? [],
    index: effects?.index.map(({ path }) => path) ?? [],
    merged,
    hookEdits,
    receipts: undo?.intent.receipts?.count,
  };
}

/** A heading, then the details. */
export function describeUndo(report: UndoReport): string[] {
  const { run, origin, outcome, branch, switchedFrom, branches, head, commits, files, index, merged, hookEdits } =
    report;
  if (outcome === 'nothing-to-undo') {
    return [
      `Run ${report.target} changed no file, index entry or branch, so there is nothing to undo.`,
      'To undo an earlier run, name it; `lapping log` lists them.',
    ];
  }
  if (outcome === 'abandoned') return [plainLine(`Undo ${run} was abandoned: ${report.reason}.`)];
  if (outcome === 'unfinished')
    return [`Undo ${run} of run ${report.target} has not come to its end.`, '`lapping undo` completes it.'];
  const isRedo = outcome === 'redone';
  const position = `${branch ?? 'HEAD'} ${head ? `is at ${shortCommit(head)}` : 'has no commit'}`;
  const moved = `${count(commits.length, 'commit')} ${isRedo ? 'brought back' : 'dropped'} (${listSome(commits.map(shortCommit))})`;
  return [
    isRedo ? `The work of run ${origin} is back.` : `Undid run ${origin}.`,
    ...(switchedFrom ? [`Switched from ${switchedFrom} to ${branch}.`] : []),
    ...(branches ?? []).map(describeMove),
    ...(commits.length > 0 ? [branches ? `${moved}.` : `${position}: ${moved}.`] : []),
    ...(files.length > 0 ? [`Files put back: ${listSome(files)}.`] : []),
    ...(index.length > 0 ? [`Index entries put back: ${listSome(index)}.`] : []),
    ...(report.receipts ? [`${count(report.receipts, 'receipt')} ${isRedo ? 'brought' : 'taken'} back.`] : []),
    ...(merged.length > 0 ? [`Your later edits are kept in ${listSome(merged)}.`] : []),
    ...(hookEdits.length > 0
      ? [
          `That includes what changed in ${listSome(hookEdits)} while commit hooks ran, be it a save of yours; \`lapping show ${shortRun(origin)}\` shows it.`,
        ]
      : []),
    `\`lapping undo ${run?.slice(-4)}\` ${isRedo ? 'takes it out again' : 'brings that work back'}.`,
  ].map(plainLine);
}

function describeMove({ name, from, to }: BranchMove): string {
  if (to === null) return `Branch ${name} is deleted; it was at ${from?.slice(0, 7)}.`;
  return `Branch ${name} is ${from === null ? 'there again' : 'back'}, at ${shortCommit(to)}.`;
}
