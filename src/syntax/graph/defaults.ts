import { kindOf } from '../nodes.ts';
import type { SyntaxNode } from '../parse.ts';
import { shapeOf } from '../tokens.ts';
import type { Scope } from './declaration.ts';

const SIMPLE = /^(number|integer|float|string|true|false|(unary|binary)_(expression|operator))$/;

export function constantOf(value: SyntaxNode | undefined): string | undefined {
  return value && SIMPLE.test(kindOf(value)) ? shapeOf(value) : undefined;
}

/** A parameter's default as text. Giving the value a name earlier in the file changes nothing. */
export function writtenDefault(fallback: SyntaxNode, scope: Scope): string {
  const written = shapeOf(fallback);
  return scope.locals.members.get(written)?.[0]?.constant ?? written;
}
