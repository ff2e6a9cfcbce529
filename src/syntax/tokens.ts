import { isComment, kindOf } from './nodes.ts';
import type { SyntaxNode } from './parse.ts';

const CLOSERS = new Set([')', ']', '}', '>']);

/** What to write in place of a part that the language lets one spell in several ways, or undefined to keep it. */
export type Respell = (part: SyntaxNode) => (SyntaxNode | string)[] | undefined;

/** A node's code without comments, layout, trailing separators, quote style or the parts that `isLeftOut` names. */
export function shapeOf(
  node: SyntaxNode,
  isLeftOut: (part: SyntaxNode) => boolean = () => false,
  respell?: Respell,
): string {
  const tokens: string[] = [];
  const pending: (SyntaxNode | string)[] = [node];
  for (let part = pending.pop(); part !== undefined; part = pending.pop()) {
    if (typeof part === 'string') {
      tokens.push(part);
      continue;
    }
    if (isComment(part) || (part !== node && isLeftOut(part))) continue;
    const respelled = respell?.(part);
    const children = respelled ?? (/string|char/.test(kindOf(part)) ? [] : part.children());
    if (!respelled && children.length === 0) tokens.push(part.text().replace(/^'(.*)'$/s, '"$1"'));
    else for (const child of children.reverse()) pending.push(child);
  }
  const isTrailing = (index: number): boolean => index === tokens.length - 1 || CLOSERS.has(tokens[index + 1] ?? '');
  return tokens.filter((token, index) => token.trim() && !(/^[,;]$/.test(token) && isTrailing(index))).join(' ');
}
