import { errorsIn, isComment, kindOf, partsOf } from './nodes.ts';
import type { Dialect, Passage } from './non-code.ts';
import type { Grammar, SyntaxNode } from './parse.ts';
import { scanPassages } from './scan-passages.ts';

const PAGE = /\.(vue|svelte|astro|html?)$/i;
const PAGE_PARTS = /<!--|<script(?=[\s>])((?:"[^"<]{0,500}"|[^<>"]){0,500})>/gi;
const SCRIPT_TYPE = /(?<![\w-])type\s*=\s*["']?([\w/+-]+)/i;

export function isPagePath(path: string): boolean {
  return PAGE.test(path);
}

function moved(passages: readonly Passage[], by: number): Passage[] {
  return passages.map(({ kind, start, end }) => ({ kind, start: start + by, end: end + by }));
}

/** Exact, where the scanner has to guess at patterns and knows no JSX. Undefined for a tree with errors. */
export function passagesOfJavaScript(root: SyntaxNode, grammar: Grammar): Passage[] | undefined {
  if (errorsIn(root).length > 0) return undefined;
  const kinds = ['comment', 'hash_bang_line', 'string', 'regex', 'template_string'];
  if (grammar !== 'TypeScript') kinds.push('jsx_text');
  if (grammar !== 'JavaScript') kinds.push('template_literal_type');
  const passages: Passage[] = [];
  for (const node of root.findAll({ rule: { any: kinds.map((kind) => ({ kind })) } })) {
    const { start, end } = node.range();
    let from = start.index;
    for (const part of kindOf(node).startsWith('template') ? partsOf(node) : []) {
      if (!/^template_(substitution|type)$/.test(kindOf(part))) continue;
      const range = part.range();
      passages.push({ kind: 'text', start: from, end: range.start.index + '${'.length });
      from = range.end.index - '}'.length;
    }
    passages.push({ kind: isComment(node) ? 'comment' : 'text', start: from, end: end.index });
  }
  return passages.sort((first, second) => first.start - second.start);
}

/** In a page or a component only the script blocks are code, and Astro's front matter. */
export function passagesOfPage(path: string, text: string): Passage[] {
  const parts: Passage[][] = [];
  let at = 0;
  const add = (start: number, end: number, inner: Passage[]): void => {
    parts.push([{ kind: 'text', start: at, end: start }], moved(inner, start));
    at = end;
  };
  const addScript = (start: number, end: number): void =>
    add(start, end, scanPassages(text.slice(start, end), 'javascript'));
  const next = (pattern: RegExp, from: number): number => {
    pattern.lastIndex = from;
    return pattern.exec(text)?.index ?? text.length;
  };

  if (path.endsWith('.astro') && /^\s*---/.test(text)) addScript(0, next(/\n---/g, 3));
  PAGE_PARTS.lastIndex = at;
  for (let match = PAGE_PARTS.exec(text); match; match = PAGE_PARTS.exec(text)) {
    const [opener, attributes] = match;
    const start = match.index + opener.length;
    const end = next(attributes === undefined ? /-->/g : /<\/script/gi, start);
    if (attributes === undefined) add(start, end, [{ kind: 'comment', start: 0, end: end - start }]);
    else if (/script|module|babel|jsx|ts$/i.test(SCRIPT_TYPE.exec(attributes)?.[1] ?? 'module')) addScript(start, end);
    PAGE_PARTS.lastIndex = end;
  }
  add(text.length, text.length, []);
  return parts.flat();
}

/** How far a hunk lies within a comment or a string that was opened above it, by what closes it. */
function leadingPassage(hunk: string, dialect: Dialect): Passage | undefined {
  if (dialect === 'python') {
    const quote = /"""|'''/.exec(hunk);
    if (!quote) return undefined;
    const [before, end] = [hunk.slice(0, quote.index).trimEnd(), quote.index + 3];
    const closes =
      /^[ \t)]*(\r?\n|$)/.test(hunk.slice(end)) && !/([:=(,[]|\b(?:return|[rbfu]{1,2}))$/i.test(before.slice(-8));
    return closes && before !== '' ? { kind: 'text', start: 0, end } : undefined;
  }
  if (dialect === 'ruby') return undefined;
  const tick = dialect === 'javascript' || dialect === 'go' ? hunk.indexOf('`') : -1;
  const isClosingTick = tick >= 0 && /^[;,)]{1,4}\r?(\n|$)/.test(hunk.slice(tick + 1, tick + 9));
  if (isClosingTick && !/\/[/*]/.test(hunk.slice(hunk.lastIndexOf('\n', tick) + 1, tick)))
    return { kind: 'text', start: 0, end: tick + 1 };
  const close = /(?:^|\s)\*+\/[ \t]*\r?$/m.exec(hunk);
  if (close && !hunk.slice(0, close.index).includes('/*'))
    return { kind: 'comment', start: 0, end: close.index + close[0].length };
  const lines = hunk.split('\n').filter((line) => line.trim() !== '');
  return lines.every((line) => /^\s*\*(\s|$)/.test(line)) ? { kind: 'comment', start: 0, end: hunk.length } : undefined;
}

/** Each hunk is read alone, so that what one leaves open cannot hide the next. */
export function passagesOfHunks(
  path: string,
  text: string,
  dialect: Dialect,
  hunks: readonly { start: number; end: number }[],
): Passage[] {
  return hunks.flatMap(({ start, end }) => {
    const hunk = text.slice(start, end);
    if (isPagePath(path) && /^[ \t]*<[a-z!/]/im.test(hunk)) {
      const opener = /<\/?script/i.exec(hunk)?.[0].includes('/') ? '<script>' : '';
      const passages = moved(passagesOfPage(path, opener + hunk), start - opener.length);
      return passages.filter((passage) => passage.start >= start);
    }
    const leading = start > 0 ? leadingPassage(hunk, dialect) : undefined;
    const rest = scanPassages(hunk.slice(leading?.end), dialect, { isFragment: start > 0 });
    return moved([...(leading ? [leading] : []), ...moved(rest, leading?.end ?? 0)], start);
  });
}
