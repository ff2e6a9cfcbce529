import { DEFAULT_FUNCTION_LINES } from '../../model/rule.ts';
import { type FunctionSpan, longFunctions } from '../../syntax/function-spans.ts';
import { longFunctionsInHunk } from '../../syntax/hunk-functions.ts';
import { parseSource } from '../../syntax/parse.ts';
import { isCheapToParse } from '../../syntax/parse-cost.ts';
import type { ChangedFile, LineRange } from '../changed-file.ts';
import { NOTHING, type Rule, type Spot } from './rule.ts';

const TOO_LARGE = 'the file or its lines are too long to parse';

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

/** The names that had as many long functions before. A diff shows a function that was moved as a new one. */
async function namesLongBefore(file: ChangedFile, spans: readonly FunctionSpan[], limit: number): Promise<Set<string>> {
  if (!file.grammar || file.hunks || file.removed.length === 0) return new Set();
  const text = file.oldText();
  if (!isCheapToParse(text)) return new Set();
  const old = longFunctions(await parseSource(file.grammar, text), file.grammar, limit);
  const growth = new Map<string, number>();
  for (const [each, step] of [
    [spans, 1],
    [old, -1],
  ] as const) {
    for (const span of each) {
      if (span.name && measure(span) > limit) growth.set(span.name, (growth.get(span.name) ?? 0) + step);
    }
  }
  return new Set([...growth].flatMap(([name, gained]) => (gained > 0 ? [] : name)));
}

function measure(span: FunctionSpan): number {
  return lengthOf(span) - lengthOf(span.docstring);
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
    if (!root && !hunks) return { spots: [], gap: TOO_LARGE };
    const spans = root ? longFunctions(root, grammar, limit) : [];
    let gap: string | undefined;
    for (const { first, last } of hunks ?? []) {
      // Git would have shown a line of context after the last, had there been one.
      const hunk = { lines: file.lines.slice(first - 1, last), firstLine: first, endsFile: file.isAdded(last) };
      if (!isCheapToParse(hunk.lines.join('\n'))) gap = TOO_LARGE;
      else spans.push(...(await longFunctionsInHunk(hunk, grammar, limit)));
    }

    const removedAt = file.removed.map(({ before }) => before);
    const spots: Spot[] = [];
    let longBefore: Set<string> | undefined;
    for (const span of spans) {
      const { first, last, name, docstring } = span;
      const length = measure(span);
      const gained = countWithin(added, span) - countWithin(added, docstring);
      if (length <= limit || gained === 0) continue;
      // Lines removed just above a function were part of it only if its first line replaces them.
      const reach = { first: file.isAdded(first) ? first : first + 1, last };
      const lost = countWithin(removedAt, reach) - countWithin(removedAt, docstring);
      const replaced = file.removed.slice(countBelow(removedAt, first), countBelow(removedAt, last + 1));
      const isNew = file.isAdded(first) && gained > length / 2 && !replaced.some(({ text }) => text.includes(name));
      if (!isNew && length - gained + lost > limit) continue;
      longBefore ??= await namesLongBefore(file, spans, limit);
      if (longBefore.has(name)) continue;
      if (!span.isSound) gap = 'a long function does not parse';
      else {
        const line = added[countBelow(added, first)] ?? first;
        const subject = /^[\w$#]{1,60}$/.test(name) ? `the function \`${name}\`` : 'this function';
        const message = `The change makes ${subject} ${length} lines long, over the limit of ${limit}.`;
        spots.push({ line, headLine: first, message });
      }
    }
    return { spots, gap };
  },
};
