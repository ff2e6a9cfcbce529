import { endOf, type LineEdit, lineEdits } from '../diff/line-edits.ts';
import type { Breach } from '../model/breach.ts';
import { listSome, unique } from '../model/text.ts';

const ALLOWED_ROUNDS = 2;

/** What one fix made of one file. A file that does not exist is empty. */
export interface Revision {
  ids: readonly string[];
  /** Fixes from one round count as one visit, as they would have in one batch. */
  round: number;
  before: string;
  after: string;
}

/** Where an earlier fix's edit lies in the text as it is now; `end` is exclusive. */
interface Area {
  start: number;
  end: number;
  edit: LineEdit;
  revision: Revision;
  /** The fixes that wrote these lines, this one included. */
  visits: Revision[];
}

/** Whether a fix goes round in circles in one file: it undoes an earlier fix, or rewrites the same lines a third time. */
export function judgeRework(path: string, earlier: readonly Revision[], fix: Revision): Breach[] {
  const areas = trackAreas(earlier, fix.before);
  const edits = lineEdits(fix.before, fix.after);
  const undone = areas.filter(
    (area) => edits.length > 0 && (area.revision.before === fix.after || isUndone(area, edits)),
  );
  if (undone.length > 0) {
    const ids = unique(undone.flatMap(({ revision }) => revision.ids));
    return [{ rule: 'undo', path, reason: `undoes the earlier fix for ${listSome(ids)} in ${path}` }];
  }
  for (const edit of edits) {
    const visits = visitsTo(areas, edit).filter(({ round }) => round !== fix.round);
    if (unique(visits.map(({ round }) => round)).length < ALLOWED_ROUNDS) continue;
    const ids = listSome(unique(visits.flatMap((visit) => visit.ids)));
    const reason = `reworks ${path}:${edit.start + 1} for the third time, after the fixes for ${ids}`;
    return [{ rule: 'rework', path, reason }];
  }
  return [];
}

function trackAreas(revisions: readonly Revision[], current: string): Area[] {
  let areas: Area[] = [];
  let text = revisions[0]?.before ?? current;
  for (const revision of revisions) {
    // The user may have edited between two fixes.
    areas = shifted(areas, lineEdits(text, revision.before));
    const edits = lineEdits(revision.before, revision.after);
    const written = edits.map((edit, index): Area => {
      const start = edit.start + growth(edits.slice(0, index));
      return { start, end: start + edit.added.length, edit, revision, visits: [...visitsTo(areas, edit), revision] };
    });
    areas = [...shifted(areas, edits), ...written];
    text = revision.after;
  }
  return shifted(areas, lineEdits(text, current));
}

function growth(edits: readonly LineEdit[]): number {
  return edits.reduce((sum, { added, removed }) => sum + added.length - removed.length, 0);
}

/** An area that an edit cuts into grows or shrinks to take that edit in. */
function shifted(areas: readonly Area[], edits: readonly LineEdit[]): Area[] {
  return areas.map((area) => {
    const above = growth(edits.filter((edit) => endOf(edit) <= area.start));
    const inside = edits.filter((edit) => overlaps(area, edit));
    const start = Math.min(area.start, ...inside.map((edit) => edit.start)) + above;
    return { ...area, start, end: Math.max(area.end, ...inside.map(endOf)) + above + growth(inside) };
  });
}

/** Adding lines just above or below an area does not rework it. */
function overlaps({ start, end }: Area, edit: LineEdit): boolean {
  return edit.start < end && start < endOf(edit);
}

function visitsTo(areas: readonly Area[], edit: LineEdit): Revision[] {
  return unique(areas.filter((area) => overlaps(area, edit)).flatMap(({ visits }) => visits));
}

/** Every line that the earlier edit added is gone, every line that it removed is back, and not merely moved. */
function isUndone(area: Area, edits: readonly LineEdit[]): boolean {
  const here = edits.filter((edit) => edit.start <= area.end && area.start <= endOf(edit));
  const earlier = balanceOf([area.edit]);
  if (here.length === 0 || earlier.size === 0) return false;
  const [local, whole] = [balanceOf(here), balanceOf(edits)];
  const isReversed = [...earlier].every(([line, amount]) =>
    [local, whole].every((balance) => (balance.get(line) ?? 0) * amount < 0),
  );
  // Putting other code in the place of inserted lines is a second try, not a return to the old code.
  const isReplaced = [...earlier.values()].every((amount) => amount > 0) && [...local.values()].some((sum) => sum > 0);
  return isReversed && !isReplaced;
}

/** How many more times each line occurs after the edits. Layout, and lines of mere punctuation, are left out. */
function balanceOf(edits: readonly LineEdit[]): Map<string, number> {
  const balance = new Map<string, number>();
  const tally = (lines: readonly string[], amount: number): void => {
    for (const line of lines.map((text) => text.replace(/\s+/g, ''))) {
      if (/[\p{L}\p{N}]/u.test(line)) balance.set(line, (balance.get(line) ?? 0) + amount);
    }
  };
  for (const { added, removed } of edits) {
    tally(added, 1);
    tally(removed, -1);
  }
  return new Map([...balance].filter(([, amount]) => amount !== 0));
}
