import { isAsideTitle } from './plan-sections.ts';
import { type Caption, LEADING_BOX, readCaption } from './plan-title.ts';

/** A heading, a list item, or a line that serves as a heading, such as `**Step 1:**` or `Notes:`. */
export interface Entry extends Caption {
  kind: 'heading' | 'label' | 'item';
  /** An entry holds those after it that rank higher. */
  rank: number;
  line: number;
  /** The first line after its own, which for an underlined heading are two. */
  bodyLine: number;
  /** Where its text starts in the file's text. */
  offset: number;
  parent?: Entry;
  children: Entry[];
}

export interface Outline {
  /** Comments that stand by themselves are left undefined. */
  lines: (string | undefined)[];
  /** At every depth, in the file's order. */
  entries: Entry[];
}

type Shape = Pick<Entry, 'kind' | 'rank'> & { column: number; caption: Caption; isUnderlined?: boolean };

// Headings rank 1 to 6, and items by their indentation.
const RANKS = { phase: 7, step: 8, aside: 9, item: 10 };
const NESTING_INDENT = 2;

const HEADING = /^\s*(#{1,6})(?:\s+|(?=\p{Lu}\p{Ll}))/u;
const ITEM = /^\s*(?:[-*+•–]|(\d{1,9})[.)])\s+|^\s*[-*+](?=\[[ xX]?\](?![([]))/;
const FENCE = /^\s*(?:(`{3,})[^`]*$|(~{3,}))/;
const UNDERLINE = /^ {0,3}(?:(={2,})|-{3,})\s*$/;
const STATUS_DONE = /^[-*_\s]*status[*_\s]*:[*_\s]*(?:✅|\[?(?:done|completed?|finished)\b)/i;

export function isRule(line: string): boolean {
  return /^(?:-{3,}|\*{3,}|_{3,})$/.test(line.replace(/\s/g, ''));
}

function indentOf(line: string): number {
  return line.slice(0, line.length - line.trimStart().length).replaceAll('\t', '    ').length;
}

function linesOfFrontMatter(lines: readonly string[]): number {
  const opener = lines[0]?.trim();
  // A rule that opens the page has a blank line under it.
  if ((opener !== '---' && opener !== '+++') || !lines[1]?.trim()) return 0;
  return lines.findIndex((line, index) => index > 0 && [opener, '...'].includes(line.trimEnd())) + 1;
}

/** The last line of the fenced code or the comment that starts at this line, if one does. */
function endOfInertBlock(lines: readonly string[], start: number, item: Entry | undefined): number | undefined {
  const first = lines[start] ?? '';
  const [, backticks, tildes] = FENCE.exec(first) ?? [];
  const fence = backticks ?? tildes;
  if (!fence && !first.trimStart().startsWith('<!--')) return undefined;
  for (let index = fence ? start + 1 : start; index < lines.length; index++) {
    const line = lines[index] ?? '';
    // As in Markdown, a block that an item leaves open does not swallow the next item.
    if (item && ITEM.test(line) && RANKS.item + indentOf(line) <= item.rank) return index - 1;
    if (fence ? line.trimStart().startsWith(fence) && /^(`+|~+)$/.test(line.trim()) : line.includes('-->'))
      return index;
  }
  return lines.length - 1;
}

function shapeOf(line: string, next: string, place: { isInItem: boolean; startsBlock: boolean }): Shape | undefined {
  const indent = indentOf(line);
  const start = line.length - line.trimStart().length;
  const canHead = !place.isInItem && indent < 4;
  const heading = HEADING.exec(line);
  if (heading) {
    const column = heading[0].length;
    const caption = readCaption(
      line
        .slice(column)
        .trimEnd()
        .replace(/(?:^|\s)#+$/, ''),
    );
    return canHead ? { kind: 'heading', rank: heading[1]?.length ?? 1, column, caption } : undefined;
  }
  const item = ITEM.exec(line);
  const underline = canHead && place.startsBlock && !line.startsWith('>') ? UNDERLINE.exec(next) : null;
  // Three dashes under a numbered line are a rule after a list.
  if (underline && (!item || (item[1] && next.trim() !== '---'))) {
    const rank = underline[1] ? 1 : 2;
    return { kind: 'heading', rank, column: start, caption: readCaption(line.slice(start)), isUnderlined: true };
  }
  const column = item?.[0].length ?? start;
  const caption = readCaption(line.slice(column));
  if (item?.[1]) caption.numbering ??= 'bare';
  const isNumberedLine =
    caption.numbering === 'bare' && (place.startsBlock || caption.isMarkedDone || caption.isStruck);
  if (item || isNumberedLine || LEADING_BOX.test(line.slice(column)))
    return { kind: 'item', rank: RANKS.item + indent, column, caption };
  if (!canHead || caption.numbering === 'bare') return undefined;
  if (caption.numbering) return { kind: 'label', rank: RANKS[caption.numbering], column, caption };
  return !caption.title.endsWith('.') && isAsideTitle(caption.title)
    ? { kind: 'label', rank: RANKS.aside, column, caption }
    : undefined;
}

/** A line such as `Notes:` covers only the list straight under it. */
function endsAside(label: Entry, shape: Shape | undefined, isAfterBlank: boolean): boolean {
  const [first] = label.children;
  if (!shape || !first) return !shape;
  return isAfterBlank && (!first.box !== !shape.caption.box || !first.numbering !== !shape.caption.numbering);
}

export function readOutline(text: string): Outline {
  const lines = text.split(/\r\n?|\n/);
  const starts = [0, ...Array.from(text.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length)];
  const outline: Outline = { lines: [...lines], entries: [] };
  const open: Entry[] = [];
  const closeWhile = (isOver: (entry: Entry) => boolean): void => {
    for (let last = open.at(-1); last && isOver(last); last = open.at(-1)) open.pop();
  };
  let proseLine: number | undefined;
  for (let index = linesOfFrontMatter(lines); index < lines.length; index++) {
    const line = lines[index] ?? '';
    if (!line.trim()) continue;
    const indent = indentOf(line);
    closeWhile((entry) => entry.kind === 'item' && RANKS.item + indent < entry.rank + NESTING_INDENT);
    const holder = open.at(-1);
    const item = holder?.kind === 'item' ? holder : undefined;
    const end = endOfInertBlock(lines, index, item);
    if (end !== undefined) {
      if (!item && !FENCE.test(line)) outline.lines.fill(undefined, index, end + 1);
      index = end;
    } else if (holder && STATUS_DONE.test(line)) {
      holder.isMarkedDone = true;
    } else if (!isRule(line)) {
      const isAfterBlank = !lines[index - 1]?.trim();
      const startsBlock = isAfterBlank || proseLine !== index - 1;
      const shape = shapeOf(line, lines[index + 1] ?? '', { isInItem: item !== undefined, startsBlock });
      if (holder?.rank === RANKS.aside && endsAside(holder, shape, isAfterBlank)) open.pop();
      if (!shape) {
        proseLine = index;
        continue;
      }
      const { kind, rank, column, caption, isUnderlined } = shape;
      closeWhile((entry) => entry.rank >= rank);
      const entry: Entry = {
        kind,
        rank,
        line: index,
        bodyLine: index + (isUnderlined ? 2 : 1),
        offset: (starts[index] ?? 0) + column,
        parent: open.at(-1),
        children: [],
        ...caption,
      };
      entry.parent?.children.push(entry);
      outline.entries.push(entry);
      open.push(entry);
      index = entry.bodyLine - 1;
    }
  }
  return outline;
}
