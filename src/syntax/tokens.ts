import type { SyntaxNode } from './parse.ts';

const CLOSERS = new Set([')', ']', '}', '>']);

/** A node's code without comments, layout, trailing separators, quote style or the parts that `isLeftOut` names. */
export function shapeOf(node: SyntaxNode, isLeftOut: (part: SyntaxNode) => boolean = () => false): string {
  const tokens: string[] = [];
  const pending = [node];
  for (let part = pending.pop(); part; part = pending.pop()) {
    if (String(part.kind()).includes('comment') || (part !== node && isLeftOut(part))) continue;
    const children = /string|char/.test(String(part.kind())) ? [] : part.children();
    if (children.length === 0) tokens.push(part.text().replace(/^'(.*)'$/s, '"$1"'));
    else for (const child of children.reverse()) pending.push(child);
  }
  const isTrailing = (index: number): boolean => index === tokens.length - 1 || CLOSERS.has(tokens[index + 1] ?? '');
  return tokens.filter((token, index) => token.trim() && !(/^[,;]$/.test(token) && isTrailing(index))).join(' ');
}
