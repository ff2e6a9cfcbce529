import { isTestPath } from '../../model/path-kinds.ts';
import { passageAt } from '../../syntax/non-code.ts';
import { isPagePath } from '../../syntax/read-passages.ts';
import { isTestDataPath } from '../../syntax/test-data.ts';
import type { ChangedFile, LineRange } from '../changed-file.ts';
import { NOTHING, type Rule, type Spot } from './rule.ts';

const MARKER = /^(?:(?:<{7}|>{7}|\|{7})(?: .*)?|={7})\r?$/s;
const PROSE = /\.(mdx?|markdown|rst|adoc|asciidoc|txt)$/i;
const ABOUT_CONFLICTS = /conflict|merge|rebase/i;
const NEARBY_LINES = 20;
const LONGEST_BLOCK = 200;

/** The lines of each conflict's markers. One that was half resolved has fewer than three. */
function groupMarkers(file: ChangedFile): number[][] {
  const groups: number[][] = [];
  let open: number[] | undefined;
  file.lines.forEach((text, index) => {
    if (!MARKER.test(text)) return;
    if (open && !text.startsWith('<')) open.push(index + 1);
    else {
      groups.push([index + 1]);
      open = text.startsWith('<') ? groups.at(-1) : undefined;
    }
    if (text.startsWith('>')) open = undefined;
  });
  return groups;
}

/** For each line within a fenced block, the line that opened it. */
function fenceOpeners(file: ChangedFile): Map<number, number> {
  const openers = new Map<number, number>();
  let open: { line: number; fence: string } | undefined;
  file.lines.forEach((text, index) => {
    const fence = /^ {0,8}(`{3,}|~{3,}|-{4}(?=\s*$))/.exec(text)?.[1];
    const isFence = fence !== undefined && (!fence.startsWith('-') || /\.a(scii)?doc$/.test(file.path));
    if (open && isFence && fence.startsWith(open.fence)) open = undefined;
    else if (open && MARKER.test(text)) openers.set(index + 1, open.line);
    else if (!open && isFence) open = { line: index + 1, fence };
  });
  return openers;
}

function isDiscussed(file: ChangedFile, { first, last }: LineRange): boolean {
  const around = [
    ...file.lines.slice(Math.max(0, first - 1 - NEARBY_LINES), first - 1),
    ...file.lines.slice(last, last + NEARBY_LINES),
  ];
  return around.some((text) => /conflict/i.test(text) && !MARKER.test(text));
}

/** The line that opens the one string, here-document or element for code which holds all of these lines. */
async function quoteOpener(file: ChangedFile, range: LineRange): Promise<number | undefined> {
  if (!file.dialect || isPagePath(file.path)) return blockOpener(file, range);
  const passages = await file.passages();
  const [top, bottom] = [range.first, range.last].map((line) => passageAt(passages, file.startOf(line)));
  // A substitution splits a string in two.
  if (!top || !bottom || (top !== bottom && !isTestPath(file.path))) return undefined;
  if (top.kind === 'comment' && !isDiscussed(file, range)) return undefined;
  const isPageAroundPhp = file.dialect === 'php' && (top.start === 0 || file.text.startsWith('?>', top.start));
  return isPageAroundPhp ? blockOpener(file, range) : file.lineAt(top.start);
}

function blockOpener(file: ChangedFile, { first, last }: LineRange): number | undefined {
  for (let line = first - 1; line >= Math.max(1, first - NEARBY_LINES); line--) {
    const text = file.line(line).slice(0, 500);
    if (/<(?:pre|code)\b(?!.*<\/(?:pre|code))/.test(text)) return line;
    if (/<\/(?:pre|code)>/.test(text)) break;
    const delimiter = /(?<!<)<<[-~]? ?['"\\]?([A-Z]\w+)/.exec(text)?.[1];
    if (delimiter === undefined) continue;
    // One that is never closed is a shift.
    const end = file.lines.slice(line, last + LONGEST_BLOCK).findIndex((later) => later.trim() === delimiter);
    if (line + end >= last) return line;
  }
  return undefined;
}

export const conflictMarker: Rule = {
  severity: 'critical',
  category: 'bug',
  message: 'This line is a marker left from a merge conflict.',
  suggestion: 'Resolve the conflict: keep the right lines and delete the markers.',
  async read(file) {
    if (!file.adds(MARKER)) return NOTHING;
    const isData = isTestDataPath(file.path) || (isTestPath(file.path) && !file.dialect);
    if (isData && ABOUT_CONFLICTS.test(file.path)) return NOTHING;
    const fences = PROSE.test(file.path) ? fenceOpeners(file) : undefined;
    const spots: Spot[] = [];
    for (const markers of groupMarkers(file)) {
      const line = markers.find((marker) => file.isAdded(marker));
      if (line === undefined) continue;
      const range = { first: markers[0] ?? line, last: markers.at(-1) ?? line };
      const opener = fences ? fences.get(range.first) : await quoteOpener(file, range);
      // Git puts a conflict into a block that was there. An example comes with its block, or with words about it.
      if (opener !== undefined && (file.isAdded(opener) || isDiscussed(file, range))) continue;
      if (isTestDataPath(file.path) && file.added.length >= file.lines.length - 1) continue;
      // Alone and without a label, it is an underline or a ruler anywhere but in code.
      const isLabelled = markers.some((marker) => /^.{7} +\S/.test(file.line(marker)));
      const isWhole = markers.length >= 3 && file.line(range.last).startsWith('>');
      const isInCode = file.dialect && !passageAt(await file.passages(), file.startOf(line));
      if (!isLabelled && !isWhole && !isInCode) continue;
      const endLine = markers.findLast((marker) => file.isAdded(marker));
      spots.push({ line, ...(endLine === line ? {} : { endLine }) });
    }
    return { spots };
  },
};
