import type { RunSummary } from '../model/history.ts';
import { localMinute } from '../model/local-time.ts';
import { shortCommit, shortRun } from '../model/short-ids.ts';
import { count, plainLine, shorten } from '../model/text.ts';
import type { Paint } from './paint.ts';
import { VERDICT_COLOURS } from './text.ts';
import { OUTCOME_TITLES } from './verdict-words.ts';

/** One word for where a run stands. Its verdict serves only if that still means something. */
function standingOf({ kind, state, verdict, undoneBy, obstacles }: RunSummary): string {
  if (state !== 'ended') return state;
  if (undoneBy) return 'undone';
  return verdict ?? (kind === 'unreadable' ? '' : obstacles.length > 0 ? 'abandoned' : 'done');
}

function painted(summary: RunSummary, text: string, paint: Paint): string {
  const { verdict } = summary;
  return paint(verdict && standingOf(summary) === verdict ? VERDICT_COLOURS[verdict] : 'dim', text);
}

function subjectOf({ kind, goal, origin, obstacles }: RunSummary): string {
  if (origin) return `of run ${origin}`;
  return (kind === 'unreadable' ? undefined : goal?.split('\n')[0]) ?? obstacles[0]?.message ?? '';
}

function tallies({ kind, findings, commits }: RunSummary): string[] {
  const fate = kind === 'undo' ? ' dropped' : kind === 'redo' ? ' brought back' : '';
  return [
    ...OUTCOME_TITLES.flatMap(([outcome]) => (findings[outcome] > 0 ? `${findings[outcome]} ${outcome}` : [])),
    ...(commits.length > 0 ? [`${count(commits.length, 'commit')}${fate}`] : []),
  ];
}

export function describeLog(summaries: readonly RunSummary[], paint: Paint): string[] {
  const widthOf = (column: (summary: RunSummary) => string): number =>
    summaries.reduce((most, summary) => Math.max(most, column(summary).length), 0);
  const [kindWidth, standingWidth] = [widthOf(({ kind }) => kind), widthOf(standingOf)];
  return summaries.map((summary) => {
    const details = [...(summary.branch ? [summary.branch] : []), ...tallies(summary)].join(', ');
    return [
      summary.run,
      summary.kind.padEnd(kindWidth),
      painted(summary, standingOf(summary).padEnd(standingWidth), paint),
      `${plainLine(shorten(subjectOf(summary), summary.kind === 'unreadable' ? 400 : 60))}${details ? paint('dim', ` (${plainLine(details)})`) : ''}`,
    ].join('  ');
  });
}

export function describeStatus(summary: RunSummary, hasChanged: boolean, paint: Paint): string[] {
  const { run, kind, branch, updatedAt, goal, origin, undoneBy, commits, verdict, obstacles } = summary;
  const title = paint('bold', painted(summary, standingOf(summary).toUpperCase(), paint));
  const what = `${kind}${origin ? ` of run ${origin}` : ''}${branch ? ` on ${branch}` : ''}, ${updatedAt === null ? '' : localMinute(new Date(updatedAt))}`;
  const counts = tallies(summary).join(', ');
  const isUndoable = origin !== undefined && obstacles.length === 0;
  const ids = commits.length > 0 ? ` (${commits.map(shortCommit).join(', ')})` : '';
  return [
    `${title}: run ${run} (${plainLine(what)})`,
    ...(goal ? [`Goal: ${plainLine(shorten(goal, 200))}`] : []),
    ...(counts ? [`${counts}${ids}.`] : []),
    ...(undoneBy ? [`\`lapping undo ${shortRun(undoneBy)}\` brings its work back.`] : []),
    ...(isUndoable ? [`\`lapping undo\` takes this ${kind} back.`] : []),
    ...(hasChanged && verdict && !undoneBy
      ? [paint('yellow', 'The repository has changed since, and this says nothing about that.')]
      : []),
    ...obstacles.flatMap(({ message, suggestion }) => [
      plainLine(message),
      `${paint('cyan', '→')} ${plainLine(suggestion)}`,
    ]),
    paint('dim', '`lapping show` prints the whole report.'),
  ];
}
