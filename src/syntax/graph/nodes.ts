import type { SyntaxNode } from '../parse.ts';

export function kindOf(node: SyntaxNode | null | undefined): string {
  return node ? String(node.kind()) : '';
}

export function fieldOf(node: SyntaxNode | null | undefined, name: string): SyntaxNode | undefined {
  return node?.field(name) ?? undefined;
}

/** The children that are neither punctuation, keywords nor comments. */
export function partsOf(node: SyntaxNode | null | undefined): SyntaxNode[] {
  return node?.namedChildren().filter((child) => kindOf(child) !== 'comment') ?? [];
}

export function childOf(node: SyntaxNode | undefined, kind: string): SyntaxNode | undefined {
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
