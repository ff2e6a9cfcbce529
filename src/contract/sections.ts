import type { Contract } from '../model/contract.ts';

type Section = keyof Contract;

const SECTION_NAMES: [Section, RegExp][] = [
  ['goal', /^goals?$/],
  ['inScope', /^(in ?)?scope$/],
  ['nonGoals', /^(non ?goals?|out of scope|not in scope)$/],
  ['doneWhen', /^(done when|definition of done)$/],
];
// Missing this title would drop its paths, or leave them under In scope, so it is known by its start alone.
const KEEPS_OUT = /^(\p{L}+ )?(non ?goals?|out of scope|not in scope|(do not|don t) (touch|change))\b/u;

const HEADING = /^ {0,3}(#{1,6})(?:\s+|(?=\p{L}))(.*)$/su;
const LABEL = /^(\*\*|__)?([^:*_`]{1,40})(?::(?:\*\*|__)?|(?:\*\*|__)(?::|$))\s*(.*)$/s;
export const FENCE = /^\s*(```|~~~)/;
export const LIST_ITEM = /^\s*(?:[-*+•–]|\d+[.)])\s+(?:\[[ xX]\]\s+)?(.*)$/s;

// Labels rank below every heading, and labels in a list below those.
const LABEL_LEVEL = 7;
const LISTED_LEVEL = 8;

interface Title {
  section: Section | undefined;
  level: number;
  /** What follows the label on its line. */
  rest: string;
}

/** Numbers, emoji, emphasis and a remark in brackets are decoration. */
function sectionNamed(title: string, isMarked: boolean): Section | undefined {
  if (title.length > 80) return undefined;
  const name = title
    .toLowerCase()
    .replace(/\(.*\)/, '')
    .replace(/\P{L}+/gu, ' ')
    .trim();
  return isMarked && KEEPS_OUT.test(name) ? 'nonGoals' : SECTION_NAMES.find(([, pattern]) => pattern.test(name))?.[0];
}

export function titleIn(line: string): Title | undefined {
  const [, marks, heading] = HEADING.exec(line) ?? [];
  const item = marks ? undefined : LIST_ITEM.exec(line)?.[1];
  const text = (heading ?? item ?? line).trim();
  const [, bold, label, rest = ''] = LABEL.exec(text) ?? [];
  const isLabel = label !== undefined && (bold !== undefined || rest === '');
  if (line.startsWith('>') || (item !== undefined && !isLabel)) return undefined;
  // "`scope`" and "scope/" are paths, and "Goal." ends a sentence.
  const isText = !marks && !label && /[`/\\.]/.test(text);
  const section = isText ? undefined : sectionNamed(label ?? text, marks !== undefined || isLabel);
  const level = marks?.length ?? (item === undefined ? LABEL_LEVEL : LISTED_LEVEL);
  const isOtherTitle = marks
    ? /^#+\s/.test(line.trimStart())
    : bold && !rest && item === undefined && !/[/.\\]/.test(text);
  return section || isOtherTitle ? { section, level, rest } : undefined;
}

/** A quoted line keeps its comments, which is how a rendered goal keeps its own text. */
function withoutComments(markdown: string): string {
  // Past the last closer, every opener would be searched to the end in vain.
  const end = markdown.lastIndexOf('-->') + '-->'.length;
  return markdown.slice(0, end).replace(/(?<![^\r\n])(>[^\r\n]*)|<!--[\s\S]*?-->/g, '$1') + markdown.slice(end);
}

/** The lines under each of a contract's four titles, however the titles are marked. */
export function splitSections(markdown: string): Record<Section, string[]> {
  const sections: Record<Section, string[]> = { goal: [], inScope: [], nonGoals: [], doneWhen: [] };
  let first: Title | undefined;
  let current: Title | undefined;
  /** The section that a label in its list has interrupted, and how far that label is indented. */
  let outer: { title: Title; indent: number } | undefined;
  let isFenced = false;
  for (const line of withoutComments(markdown).split(/\r\n?|\n/)) {
    if (FENCE.test(line)) isFenced = !isFenced;
    const indent = line.search(/\S/);
    if (outer && indent >= 0 && indent <= outer.indent) [current, outer] = [outer.title, undefined];
    let title = isFenced ? undefined : titleIn(line);
    if (title?.level === LISTED_LEVEL && current && current.level < LISTED_LEVEL) {
      // An item under Non-goals or Done when must never let a path in.
      const isDemand = current.section === 'nonGoals' || current.section === 'doneWhen';
      if (isDemand && (title.section === 'inScope' || title.section === 'goal')) title = undefined;
      else outer = { title: current, indent };
    }
    if (title?.section) {
      // "# Scope" above "## Goal" and "## In scope" was the document's title.
      if (first?.section === title.section && first.level === 1 && title.level > 1) sections[title.section] = [];
      first = first?.section === title.section ? title : (first ?? title);
      current = title;
      if (title.rest) sections[title.section].push(title.rest);
    } else if (title) {
      // A deeper title only groups items, as do labels that start straight under a label. Any other ends the section.
      if (
        current?.section &&
        current.level === LABEL_LEVEL &&
        title.level === LABEL_LEVEL &&
        sections[current.section].every((text) => text.trim() === '')
      )
        current = { ...current, level: LABEL_LEVEL - 1 };
      if (current && title.level <= current.level) current = undefined;
      else if (current?.section === 'goal' && title.level === LABEL_LEVEL) sections.goal.push(line);
    } else if (current?.section && !/^\s*(={3,}|-{3,})\s*$/.test(line)) sections[current.section].push(line);
  }
  return sections;
}
