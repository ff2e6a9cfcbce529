import { addMember, type Declaration, declare, type Scope } from '../graph/declaration.ts';
import { childOf, fieldOf, flatten, kindOf, partsOf, unquote } from '../nodes.ts';
import type { SyntaxNode } from '../parse.ts';
import { VALUE } from '../surface.ts';
import { shapeOf } from '../tokens.ts';
import { readMemberType } from './classes.ts';
import { isMarkedInternal, propertyName, withModifiers } from './members.ts';
import { parameterNamesOf, readTyped, typeShape } from './shapes.ts';

const NAMELESS_MEMBERS = new Map([
  ['call_signature', '()'],
  ['construct_signature', 'new()'],
  ['index_signature', '[index]'],
]);

export function readInterface(node: SyntaxNode, scope: Scope): Declaration {
  const body = fieldOf(node, 'body');
  return readObjectType(node, partsOf(childOf(node, 'extends_type_clause')), body ? [body] : [], scope);
}

/** An alias of an object type has the shape of the interface that says the same. */
export function readTypeAlias(node: SyntaxNode, scope: Scope): Declaration {
  const value = fieldOf(node, 'value');
  const parts = flatten(value ? [value] : [], new Set(['intersection_type']));
  const isBody = (part: SyntaxNode): boolean => kindOf(part) === 'object_type';
  if (parts.some(isBody)) {
    const bases = parts.filter((part) => !isBody(part));
    return readObjectType(node, bases, parts.filter(isBody), scope);
  }
  const alias = declare(scope, { kind: kindOf(value) === 'conditional_type' ? 'computed' : undefined });
  const choices = flatten(value ? [value] : [], new Set(['union_type'])).map((part) => typeShape(part, scope, alias));
  alias.shape = `type${typeShape(fieldOf(node, 'type_parameters'), scope, alias)} = ${choices.sort().join(' | ')}`;
  alias.parameters = parameterNamesOf(value);
  return alias;
}

/** Bases count as types that it mentions. Listing their members under every heir would multiply the surface. */
function readObjectType(node: SyntaxNode, bases: SyntaxNode[], bodies: SyntaxNode[], scope: Scope): Declaration {
  const type = declare(scope);
  const generics = typeShape(fieldOf(node, 'type_parameters'), scope, type);
  type.shape = `interface${generics} ${bases.map((base) => typeShape(base, scope, type)).sort()}`;
  for (const member of bodies.flatMap(partsOf)) {
    const name = NAMELESS_MEMBERS.get(kindOf(member)) ?? propertyName(fieldOf(member, 'name'));
    if (name === undefined || isMarkedInternal(member)) continue;
    const declared = kindOf(member) === 'index_signature' ? readTyped(member, scope) : readMemberType(member, scope);
    const modifiers = ['readonly', '?', 'set'].filter((mark) => childOf(member, mark));
    addMember(type, `#${name}`, withModifiers(declared, modifiers));
  }
  return type;
}

/** Callers store and compare an enum's values, so those that are written count. */
export function readEnum(node: SyntaxNode, scope: Scope): Declaration {
  const type = declare(scope, { shape: childOf(node, 'const') ? 'const enum' : 'enum' });
  for (const member of partsOf(fieldOf(node, 'body'))) {
    const value = fieldOf(member, 'value');
    const shape = value ? `= ${shapeOf(value)}` : VALUE;
    addMember(type, unquote(fieldOf(member, 'name') ?? member), declare(scope, { shape }));
  }
  return type;
}
