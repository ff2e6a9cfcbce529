import type { Contract } from '../model/contract.ts';
import { LappingError } from '../model/error.ts';
import { checksIn } from './done-when.ts';

type Section = keyof Contract;

const SECTION_NAMES: [Section, RegExp][] = [
  ['goal', /^goals?$/],
  ['inScope', /^(in ?)?scope$/],
  ['nonGoals', /^(non ?goals?|out of scope|not in scope)$/],
  ['doneWhen', /^done when$/],
];

const HEADING = /^ {0,3}(#{1,6})\s+(.*?)[\s#]*$/;
const LABEL = /^(?:\*\*|__)?([A-Za-z][A-Za-z -]*?)(?::(?:\*\*|__)?|(?:\*\*|__)(?::|$))\s*(.*)$/;
const LIST_ITEM = /^\s*(?:[-*+]|\d+[.)])\s+(?:\[[ xX]\]\s+)?(.*)$/;

function sectionNamed(title: string): Section | undefined {
  const name = title
    .toLowerCase()
    .replace(/[*_:]/g, '')
    .replace(/[-\s]+/g, ' ')
    .trim();
  return SECTION_NAMES.find(([, pattern]) => pattern.test(name))?.[0];
}

export function parseContract(markdown: string, file: string): Contract {
  const lines = splitSections(markdown);
  const goal = lines.goal
    .map((line) => line.replace(/^> ?/, ''))
    .join('\n')
    .trim();
  if (!goal) {
    throw new LappingError(
      `The contract ${file} has no Goal.`,
      'Add a heading "## Goal" with a sentence on what the change is for.',
    );
  }
  const contract = {
    goal,
    inScope: items(lines.inScope),
    nonGoals: items(lines.nonGoals),
    doneWhen: items(lines.doneWhen),
  };
  // A mistake in a check's options should show now, not after a review has been paid for.
  checksIn(contract);
  return contract;
}

function splitSections(markdown: string): Record<Section, string[]> {
  const sections: Record<Section, string[]> = { goal: [], inScope: [], nonGoals: [], doneWhen: [] };
  let current: { section: Section; level: number } | undefined;
  let isFenced = false;
  // Comments are dropped, except in a quoted line, which is how a rendered goal keeps its own text.
  for (const line of markdown.replace(/^(>.*)|<!--[\s\S]*?-->/gm, '$1').split(/\r\n?|\n/)) {
    if (/^\s*(```|~~~)/.test(line)) isFenced = !isFenced;
    const [, marks, title] = (!isFenced && HEADING.exec(line)) || [];
    const [, label, rest] = (!isFenced && LABEL.exec(title ?? line.trimEnd())) || [];
    const section = isFenced ? undefined : sectionNamed(label ?? title ?? line);
    if (section) {
      current = { section, level: marks?.length ?? 6 };
      if (rest) sections[section].push(rest);
    } else if (marks) {
      // A deeper heading only groups items; any other ends the section.
      if (current && marks.length <= current.level) current = undefined;
    } else if (current && !/^\s*(={3,}|-{3,})\s*$/.test(line)) sections[current.section].push(line);
  }
  return sections;
}

/** One entry for each list item or line of prose. An indented line continues the item above it. */
function items(lines: readonly string[]): string[] {
  const found: string[] = [];
  for (const line of lines) {
    const item = LIST_ITEM.exec(line)?.[1];
    if (!line.trim() || /^\s*(```|~~~)/.test(line)) continue;
    if (item === undefined && /^\s/.test(line) && found.length > 0) found.push(`${found.pop()} ${line.trim()}`);
    else found.push((item ?? line).trim());
  }
  return found.filter(Boolean);
}
