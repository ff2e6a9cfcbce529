import { Document, isMap, isNode, isScalar, isSeq, type Node, parseDocument, visit } from 'yaml';
import { lineEnd } from './edit-jsonc.ts';

// The library's own printer would requote, indent and wrap the whole file, so only the new lines are printed.

/** Keys, and the place at the end of a list. */
export type EntryPath = readonly (string | number)[];

export function nest(path: EntryPath, value: unknown): unknown {
  return path.reduceRight((inner, key) => (typeof key === 'number' ? [inner] : { [key]: inner }), value);
}

export function yamlLines(value: unknown, indent = 2): string[] {
  const document = new Document(value);
  visit(document, {
    Seq(_, list) {
      list.flow = list.items.every(isScalar);
    },
  });
  return document.toString({ indent, lineWidth: 0, flowCollectionPadding: false }).trimEnd().split('\n');
}

/** Adds lines to the deepest block on the path. Flow style and aliases come out wrong, so read the result back. */
export function addToYaml(text: string, path: EntryPath, value: unknown): string {
  const unit = /^( {2,8})[\w"']/m.exec(/^[\w"'-]+:\s*\n(.*)/m.exec(text)?.[0] ?? '')?.[1]?.length ?? 2;
  const insert = (offset: number, column: number, depth: number): string => {
    const at = text[offset - 1] === '\n' ? offset : text.indexOf('\n', offset) + 1 || text.length;
    const before = text.slice(0, at);
    const lines = yamlLines(nest(path.slice(depth), value), unit).map((line) => ' '.repeat(column) + line);
    const gap = depth === 0 && /\S\s?\n?$/.test(before) && !/\n\r?\n$/.test(before) ? [''] : [];
    const ending = /(^|\n)$/.test(before) ? [] : [''];
    return before + [...ending, ...gap, ...lines, ''].join(lineEnd(text)) + text.slice(at);
  };
  const columnOf = (node: Node): number => {
    const start = node.range?.[0] ?? 0;
    return start - text.lastIndexOf('\n', start - 1) - 1;
  };

  let node: unknown = parseDocument(text).contents;
  for (const [depth, key] of path.entries()) {
    if (!isMap(node) && !isSeq(node)) return insert(text.length, 0, depth);
    const pair = isMap(node) ? node.items.find((each) => isScalar(each.key) && each.key.value === key) : undefined;
    if (!pair || !isNode(pair.key)) return insert(node.range?.[1] ?? 0, columnOf(node), depth);
    if (!isMap(pair.value) && !isSeq(pair.value))
      return insert(pair.key.range?.[1] ?? 0, columnOf(pair.key) + unit, depth + 1);
    const [keyEnd, valueEnd] = [pair.key.range?.[1], pair.value.range?.[1]];
    // `[]` and `{}` are the only ways to write an empty list or map.
    if (pair.value.items.length === 0)
      return addToYaml(`${text.slice(0, keyEnd)}:${text.slice(valueEnd)}`, path, value);
    node = pair.value;
  }
  return text;
}
