import { DEFAULT_FUNCTION_LINES } from '../../model/rule.ts';
import { type FunctionSpan, longFunctions } from '../../syntax/function-spans.ts';
import { type Grammar, parseSource } from '../../syntax/parse.ts';
import { type ChangedFile, type LineRange, MAX_PARSED_CHARACTERS } from '../changed-file.ts';
import { NOTHING, type Rule, type Spot } from './rule.ts';

/** The functions that a hunk shows whole. A method parses only within a class, so that is tried too. */
async function functionsInHunk(
  file: ChangedFile,
  grammar: Grammar,
  hunk: LineRange,
  limit: number,
): Promise<FunctionSpan[]> {
  const text = file.lines.slice(hunk.first - 1, hunk.last).join('\n');
  if (hunk.last - hunk.first < limit || text.length > MAX_PARSED_CHARACTERS) return [];
  const body = text.replace(/^(?:[\s)}\];,]*\n)/, (closers) => closers.replace(/\S/g, ' '));
  const readings = /^(python|go|rust)$/.test(grammar) ? [body] : [body, `class Hunk { ${body}\n}`];
  const spans: FunctionSpan[] = [];
  for (const reading of readings) spans.push(...longFunctions(await parseSource(grammar, reading), grammar, limit));
  const move = ({ first, last }: LineRange): LineRange => ({
    first: first + hunk.first - 1,
    last: last + hunk.first - 1,
  });
  const indentOf = (line: number): number => file.line(line).search(/\S/);
  // Only a later line that is indented no deeper shows where a Python function ends.
  const lastCodeLine = hunk.first + text.trimEnd().split('\n').length - 1;
  return spans
    .map((span) => ({ ...span, ...move(span), docstring: span.docstring && move(span.docstring) }))
    .filter(({ isSound, first, last }) => {
      if (grammar === 'python') return isSound && (last < lastCodeLine || file.isAdded(hunk.last));
      return isSound && last <= hunk.last && indentOf(first) === indentOf(last);
    });
}

/** How many of the sorted numbers are below a bound. */
function countBelow(numbers: readonly number[], bound: number): number {
  let [low, high] = [0, numbers.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((numbers[middle] ?? 0) < bound) low = middle + 1;
    else high = middle;
  }
  return low;
}

function countWithin(numbers: readonly number[], range: LineRange | undefined): number {
  return range ? countBelow(numbers, range.last + 1) - countBelow(numbers, range.first) : 0;
}

function lengthOf(range: LineRange | undefined): number {
  return range ? range.last - range.first + 1 : 0;
}

export const largeFunction: Rule = {
  severity: 'minor',
  category: 'quality',
  message: 'This function is too long.',
  suggestion: 'Move its separate steps into functions of their own.',
  async read(file, { maxFunctionLines: limit = DEFAULT_FUNCTION_LINES }) {
    const { grammar, hunks, added } = file;
    if (!grammar || file.lines.length <= limit) return NOTHING;
    const root = await file.tree();
    if (!root && !hunks) return { spots: [], gap: 'the file is too large to parse' };
    const spans = root ? longFunctions(root, grammar, limit) : [];
    for (const hunk of hunks ?? []) spans.push(...(await functionsInHunk(file, grammar, hunk, limit)));

    const removedAt = file.removed.map(({ before }) => before);
    const spots: Spot[] = [];
    let gap: string | undefined;
    for (const span of spans) {
      const { first, last, name, docstring } = span;
      const length = lengthOf(span) - lengthOf(docstring);
      const gained = countWithin(added, span) - countWithin(added, docstring);
      if (length <= limit || gained === 0) continue;
      // Lines removed just above a function were part of it only if its first line replaces them.
      const reach = { first: file.isAdded(first) ? first : first + 1, last };
      const lost = countWithin(removedAt, reach) - countWithin(removedAt, docstring);
      const replaced = file.removed.slice(countBelow(removedAt, first), countBelow(removedAt, last + 1));
      const isNew = file.isAdded(first) && gained > length / 2 && !replaced.some(({ text }) => text.includes(name));
      if (!isNew && length - gained + lost > limit) continue;
      if (!span.isSound) gap = 'a long function does not parse';
      else {
        const line = added[countBelow(added, first)] ?? first;
        const message = `${line === first ? 'This function is' : 'The change makes this function'} ${length} lines long, over the limit of ${limit}.`;
        spots.push({ line, headLine: first, message });
      }
    }
    return { spots, gap };
  },
};
