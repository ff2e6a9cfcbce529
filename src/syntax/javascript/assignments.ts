import { addMember, type Declaration, declare, type Scope } from '../graph/declaration.ts';
import { dottedName, fieldOf, kindOf, partsOf, unquote } from '../nodes.ts';
import type { SyntaxNode } from '../parse.ts';
import { VALUE } from '../surface.ts';
import { isOffered, propertyName } from './members.ts';
import { readValue } from './values.ts';

/** A module or namespace that is being read. */
export interface Block {
  scope: Scope;
  face: Declaration;
}

const LONGEST_TARGET = 8;

/** Reads `a = b.c = value`, giving the value to each target. This is how CommonJS exports and builds its classes. */
export function readAssigned(node: SyntaxNode | undefined, block: Block): Declaration {
  const targets: (string[] | undefined)[] = [];
  let last = kindOf(node) === 'parenthesized_expression' ? partsOf(node)[0] : node;
  for (; kindOf(last) === 'assignment_expression'; last = fieldOf(last, 'right')) {
    targets.push(targetOf(fieldOf(last, 'left')));
  }
  const value = readValue(last, block.scope);
  for (const names of targets) if (names) assign(names, value, block);
  return value;
}

function targetOf(node: SyntaxNode | undefined): string[] | undefined {
  if (kindOf(node) !== 'subscript_expression') return dottedName(node);
  const [holder, index] = [dottedName(fieldOf(node, 'object')), fieldOf(node, 'index')];
  return holder && kindOf(index) === 'string' ? [...holder, unquote(index)] : undefined;
}

/** Reads `Object.assign`, `Object.defineProperty` and `Object.defineProperties` as the assignments they make. */
export function readDefiningCall(call: SyntaxNode, block: Block): void {
  const callee = dottedName(fieldOf(call, 'function'))?.join('.');
  const [first, ...rest] = partsOf(fieldOf(call, 'arguments'));
  const target = dottedName(first);
  if (!target) return;
  const define = (name: string | undefined, descriptor: SyntaxNode | undefined): void => {
    const value = readValue(descriptor, block.scope).members.get('value')?.[0];
    if (name) assign([...target, name], value ?? readValue(undefined, block.scope), block);
  };
  if (callee === 'Object.assign') for (const source of rest) assign(target, readValue(source, block.scope), block);
  if (callee === 'Object.defineProperty' && kindOf(rest[0]) === 'string') define(unquote(rest[0]), rest[1]);
  if (callee === 'Object.defineProperties') {
    for (const pair of partsOf(rest[0])) define(propertyName(fieldOf(pair, 'key')), fieldOf(pair, 'value'));
  }
}

function assign(target: readonly string[], value: Declaration, { scope, face }: Block): void {
  const [first = '', ...rest] = target[0] === 'module' && target[1] === 'exports' ? target.slice(1) : target;
  if (rest.length > LONGEST_TARGET || !rest.every(isOffered)) return;
  const addition = rest.reduceRight((inner, name) => nest(name, inner, scope), value);
  if (first === 'exports') face.sameAs.push(addition);
  else scope.locals.members.get(first)?.[0]?.sameAs.push(addition);
}

function nest(name: string, inner: Declaration, scope: Scope): Declaration {
  const outer = declare(scope, { shape: VALUE });
  if (name !== 'prototype') addMember(outer, name, inner);
  else for (const [member, declarations] of inner.members) outer.members.set(`#${member}`, declarations);
  return outer;
}
