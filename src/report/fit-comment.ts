import { count } from '../model/text.ts';
import { folded } from './markdown-text.ts';

/** So many of each section come before more of any, so that a long list cannot hide another. */
const FIRST_ENTRIES = 5;
const MOST_UNFOLDED = { items: 10, lines: 60 };

export interface Entry {
  lines: string[];
  /** What stands for it when there is no room for all of it. */
  brief?: string;
  isUrgent?: boolean;
}

export interface Section {
  title: string;
  entries: Entry[];
  /** A long one is folded away unless a reader has to act on it. */
  staysOpen?: boolean;
}

export interface Fitted {
  sections: string[];
  /** For each section that lost something: its title, and what. */
  leftOut: string[];
}

/** Keeps as much as `room` bytes of entries hold. An entry is whole, brief or absent, so no fence is ever cut open. */
export function fitSections(sections: readonly Section[], room: number): Fitted {
  const chosen = new Map<Entry, string[]>();
  const sizeOf = (lines: string[] | undefined): number => (lines ? Buffer.byteLength(lines.join('\n')) + 1 : 0);
  let left = room;
  const offer = (entry: Entry, lines: string[]): void => {
    const cost = sizeOf(lines) - sizeOf(chosen.get(entry));
    if (chosen.get(entry) === entry.lines || cost > left) return;
    chosen.set(entry, lines);
    left -= cost;
  };
  const all = sections.flatMap(({ entries }) => entries);
  const urgent = all.filter(({ isUrgent }) => isUrgent);
  const briefly = (entry: Entry): void => offer(entry, entry.brief ? [entry.brief] : entry.lines);
  const wholly = (entry: Entry): void => offer(entry, entry.lines);

  if (all.reduce((sum, { lines }) => sum + sizeOf(lines), 0) > room) {
    for (const { entries } of sections) entries.slice(0, FIRST_ENTRIES).forEach(briefly);
    urgent.forEach(briefly);
    urgent.forEach(wholly);
    all.forEach(briefly);
  }
  all.forEach(wholly);

  const filled = sections.filter(({ entries }) => entries.length > 0);
  return {
    sections: filled.map((section) => renderSection(section, chosen)),
    leftOut: filled.flatMap(({ title, entries }) => {
      const absent = entries.filter((entry) => !chosen.has(entry)).length;
      const shortened =
        entries.filter((entry) => chosen.get(entry)?.join('\n') !== entry.lines.join('\n')).length - absent;
      const losses = [
        ...(absent > 0 ? [`${absent} left out`] : []),
        ...(shortened > 0 ? [`${shortened} shortened`] : []),
      ];
      return losses.length > 0 ? `${title} (${losses.join(', ')})` : [];
    }),
  };
}

function renderSection({ title, entries, staysOpen }: Section, chosen: ReadonlyMap<Entry, string[]>): string {
  const absent = entries.filter((entry) => !chosen.has(entry)).length;
  const lines = [
    ...entries.flatMap((entry) => chosen.get(entry) ?? []),
    ...(absent > 0 ? [`- … and ${absent} more`] : []),
  ];
  const items = entries.filter((entry) => entry.lines[0]?.startsWith('- ')).length;
  const isFolded = !staysOpen && (items > MOST_UNFOLDED.items || lines.length > MOST_UNFOLDED.lines);
  return `## ${title}\n\n${(isFolded ? folded(count(items, 'item'), lines) : lines).join('\n').trimEnd()}`;
}
