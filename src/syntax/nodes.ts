import type { SyntaxNode } from './parse.ts';

export function kindOf(node: SyntaxNode | null | undefined): string {
  return node ? String(node.kind()) : '';
}

export function fieldOf(node: SyntaxNode | null | undefined, name: string): SyntaxNode | undefined {
  return node?.field(name) ?? undefined;
}

export function isComment(node: SyntaxNode): boolean {
  return kindOf(node).includes('comment');
}

export function nameOf(node: SyntaxNode): string {
  return node.field('name')?.text() ?? '';
}

const LONGEST_EXCERPT = 2000;

/** A node's text, cut so that no later step can be slow on it. */
export function textOf(node: SyntaxNode | null | undefined): string {
  return node?.text().slice(0, LONGEST_EXCERPT) ?? '';
}

/** The children that are neither punctuation, keywords nor comments. */
export function partsOf(node: SyntaxNode | null | undefined): SyntaxNode[] {
  return node?.namedChildren().filter((child) => !isComment(child)) ?? [];
}

export function childOf(node: SyntaxNode | null | undefined, kind: string): SyntaxNode | undefined {
  return node?.children().find((child) => kindOf(child) === kind);
}

/** `a.b.c` as its names. Undefined for any other expression. */
export function dottedName(node: SyntaxNode | null | undefined): string[] | undefined {
  if (!/identifier$|^(member_expression|attribute|dotted_name)$/.test(kindOf(node))) return undefined;
  const names = (node?.text() ?? '').split('.').map((name) => name.trim());
  return names.every((name) => /^[\p{ID_Continue}$]+$/u.test(name)) ? names : undefined;
}

export function unquote(node: SyntaxNode | undefined): string {
  return node?.text().replace(/^(['"`])(.*)\1$/s, '$2') ?? '';
}

/** The nodes inside `containers`, at any depth, in source order. */
export function flatten(nodes: readonly SyntaxNode[], containers: ReadonlySet<string>): SyntaxNode[] {
  const found: SyntaxNode[] = [];
  const pending = nodes.toReversed();
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (!containers.has(kindOf(node))) found.push(node);
    else for (const part of partsOf(node).reverse()) pending.push(part);
  }
  return found;
}

export function errorsIn(root: SyntaxNode): SyntaxNode[] {
  return root.findAll({ rule: { kind: 'ERROR' } });
}

/**
 * Whether the parser lost its way in a list of declarations: it skipped text that matches `declares`, or a brace left
 * open swallowed what follows. Any other error stays within one declaration, and the rest can be trusted.
 */
export function hidesDeclarations(list: SyntaxNode, declares: RegExp): boolean {
  return [list, ...list.children()].some((part) => {
    if (part.is('ERROR')) return declares.test(part.text());
    const closer = part.field('body')?.children().at(-1);
    return closer?.kind() === '}' && closer.text() === '';
  });
}
