import { type FunctionSpan, longFunctions } from './function-spans.ts';
import { type Grammar, parseSource } from './parse.ts';

/** At the indentation of a block's first line, these go on with its head or its body. */
const GOES_ON = /^\s*(?:[)>{]|where\b|[}\]].*[{([]\s*$)/;

/** Each outermost block whose start and end are both in view, by indentation. Indexes count from 0. */
function* wholeBlocks(lines: readonly string[], grammar: Grammar, endsFile: boolean): Generator<[number, number]> {
  const indents = lines.map((line) => line.search(/\S/));
  for (let first = 0; first < lines.length; first++) {
    const own = indents[first] ?? -1;
    if (own < 0) continue;
    let next = first + 1;
    for (; next < lines.length; next++) {
      const indent = indents[next] ?? -1;
      if (indent >= 0 && indent <= own && !(indent === own && GOES_ON.test(lines[next]?.slice(0, 300) ?? ''))) break;
    }
    const isClosed = indents[next] === own && /^\s*\}/.test(lines[next] ?? '');
    const isWhole = grammar === 'python' ? next < lines.length || endsFile : isClosed;
    if (!isWhole) continue;
    const last = grammar === 'python' ? next - 1 : next;
    yield [first, last];
    first = last;
  }
}

/** The long functions that a hunk shows whole, with lines counted from `firstLine`. */
export async function longFunctionsInHunk(
  { lines, firstLine, endsFile }: { lines: readonly string[]; firstLine: number; endsFile: boolean },
  grammar: Grammar,
  limit: number,
): Promise<FunctionSpan[]> {
  const spans: FunctionSpan[] = [];
  for (const [first, last] of wholeBlocks(lines, grammar, endsFile)) {
    if (last - first < limit) continue;
    const block = lines.slice(first, last + 1).join('\n');
    const move = <Range extends { first: number; last: number }>(range: Range): Range => ({
      ...range,
      first: range.first + first + firstLine - 1,
      last: range.last + first + firstLine - 1,
    });
    // A method parses only within a class or an object.
    const wrapped = /^(python|go|rust)$/.test(grammar) ? [] : [`class Hunk { ${block} }`, `({ ${block} })`];
    for (const reading of [block, ...wrapped]) {
      const root = await parseSource(grammar, reading);
      const found = longFunctions(root, grammar, limit).filter(({ isSound }) => isSound);
      for (const span of found) spans.push({ ...move(span), docstring: span.docstring && move(span.docstring) });
      if (found.length > 0) break;
    }
  }
  return spans;
}
