import type { Declaration } from '../graph/declaration.ts';
import { kindOf, unquote } from '../nodes.ts';
import type { SyntaxNode } from '../parse.ts';

/** The name of a property. Undefined when users cannot write it: `#secret`, or a symbol of the package's own. */
export function propertyName(node: SyntaxNode | undefined): string | undefined {
  const kind = kindOf(node);
  if (!node || kind === 'private_property_identifier') return undefined;
  if (kind !== 'computed_property_name') return unquote(node);
  const key = node.text().slice(1, -1).trim();
  return key.startsWith('Symbol.') ? `[${key}]` : /^(['"])(.*)\1$/.exec(key)?.[2];
}

/** Plain JavaScript has long marked private properties with an underscore. */
export function isOffered(name: string | undefined): name is string {
  return name !== undefined && !name.startsWith('_');
}

export function isMarkedInternal(node: SyntaxNode): boolean {
  const comment = node.prev();
  return (
    kindOf(comment) === 'comment' && /^\/\*\*.*[\s*]@(internal|private|api private)\b/s.test(comment?.text() ?? '')
  );
}

export function withModifiers(member: Declaration, modifiers: readonly string[]): Declaration {
  return modifiers.length > 0 ? { ...member, shape: `${modifiers.join(' ')} ${member.shape}` } : member;
}
