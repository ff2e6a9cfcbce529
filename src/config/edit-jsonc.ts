import { isDeepStrictEqual } from 'node:util';
import { applyEdits, createScanner, getNodeValue, type Node, parseTree } from 'jsonc-parser';

// jsonc-parser's own `modify` reflows the lines around an edit, and drops or moves the comments beside it.

const MAX_INLINE_LIST = 80;

export interface JsoncChange {
  path: string[];
  /** Undefined removes the key. */
  value: unknown;
  /** Written above the key, if that is new and has a line of its own. */
  comment?: string;
}

/** Sets one key of a valid document, and leaves all text outside the old value as it is. */
export function editJsonc(text: string, change: JsoncChange): string {
  const { path, value, comment } = change;
  const node = findNode(text, path);
  if (value === undefined) return node?.parent ? editJsonc(removeChild(text, node.parent), change) : text;
  if (node?.type === 'array' && Array.isArray(value)) return editList(text, path, value);
  if (node) return splice(text, node.offset, node.length, inline(value));

  const parent = findNode(text, path.slice(0, -1));
  if (!parent) return editJsonc(addObject(text, path.slice(0, -1)), change);
  const key = JSON.stringify(path.at(-1));
  const isLong = Array.isArray(value) && inline(value).length > MAX_INLINE_LIST;
  const items = isLong ? value.map((item, index) => `${inline(item)}${index < value.length - 1 ? ',' : ''}`) : [];
  const lines = isLong
    ? [`${key}: [`, ...items.map((item) => indentUnit(text) + item), ']']
    : [`${key}: ${inline(value)}`];
  return appendChild(text, parent, lines, comment);
}

/** Of two keys with one name, the last counts. */
function findNode(text: string, path: readonly string[]): Node | undefined {
  return path.reduce<Node | undefined>(
    (node, key) => node?.children?.findLast(({ children }) => children?.[0]?.value === key)?.children?.[1],
    parseTree(text, [], { allowTrailingComma: true, allowEmptyContent: true }),
  );
}

function addObject(text: string, path: readonly string[]): string {
  const end = lineEnd(text);
  if (path.length === 0) return `${text}${/(^|\n)$/.test(text) ? '' : end}{${end}}${end}`;
  const parent = findNode(text, path.slice(0, -1));
  if (!parent) return addObject(text, path.slice(0, -1));
  return appendChild(text, parent, [`${JSON.stringify(path.at(-1))}: {`, '}']);
}

/** One item at a time, so that those which stay keep their comments. */
function editList(text: string, path: readonly string[], wanted: readonly unknown[]): string {
  const list = findNode(text, path);
  const items = list?.children ?? [];
  // The parser's objects have no prototype.
  const stray = items.find((item, index) => !isDeepStrictEqual(structuredClone(getNodeValue(item)), wanted[index]));
  if (stray) return editList(removeChild(text, stray), path, wanted);
  if (!list || items.length === wanted.length) return text;
  return editList(appendChild(text, list, [inline(wanted[items.length])]), path, wanted);
}

function appendChild(text: string, parent: Node, lines: readonly string[], comment?: string): string {
  const last = parent.children?.at(-1);
  const close = endOf(parent) - 1;
  const closeLine = lineStart(text, close);
  if (text.slice(closeLine, close).trim() !== '') {
    const child = lines.map((line) => line.trim()).join('');
    return last ? splice(text, endOf(last), 0, `, ${child}`) : splice(text, close, 0, child);
  }
  const hasTrailingComma = last !== undefined && commaAfter(text, last) !== undefined;
  const indent = indentAt(text, close) + indentUnit(text);
  const block = [...(comment ? [`// ${comment}`] : []), ...lines].map((line) => indent + line).join(lineEnd(text));
  const added = splice(text, closeLine, 0, `${block}${hasTrailingComma ? ',' : ''}${lineEnd(text)}`);
  return last && !hasTrailingComma ? splice(added, endOf(last), 0, ',') : added;
}

function removeChild(text: string, child: Node): string {
  const ownComma = commaAfter(text, child);
  if (ownComma !== undefined) return cut(cut(text, ownComma, ownComma + 1), child.offset, endOf(child));
  const previous = child.parent?.children?.at(-2);
  const comma = previous && commaAfter(text, previous);
  const shorter = cut(text, child.offset, endOf(child));
  return comma === undefined ? shorter : cut(shorter, comma, comma + 1);
}

/** Takes the line too if nothing else is on it, and else the spaces that would be left over. */
function cut(text: string, start: number, end: number): string {
  const [before, after] = [text.slice(0, start), text.slice(end)];
  const head = before.slice(0, lineStart(text, start));
  if (before.slice(head.length).trim() === '' && /^[ \t]*\r?\n/.test(after))
    return head + after.slice(after.indexOf('\n') + 1);
  return before + (/[\s[{]/.test(before.at(-1) ?? '') ? after.replace(/^[ \t]+/, '') : after.replace(/^ (?=\])/, ''));
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(', ')}]`;
  return JSON.stringify(value, null, 1).replace(/\n */g, ' ');
}

function splice(text: string, offset: number, length: number, content: string): string {
  return applyEdits(text, [{ offset, length, content }]);
}

function endOf(node: Node): number {
  return node.offset + node.length;
}

function lineStart(text: string, offset: number): number {
  return text.slice(0, offset).lastIndexOf('\n') + 1;
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(lineStart(text, offset)))?.[0] ?? '';
}

function indentUnit(text: string): string {
  return /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
}

export function lineEnd(text: string): string {
  return text.includes('\r\n') ? '\r\n' : '\n';
}
