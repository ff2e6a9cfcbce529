import { childOf, nameOf, partsOf } from '../nodes.ts';
import type { SyntaxNode } from '../parse.ts';
import {
  parameterNamesOf,
  type Scope,
  spellDeclaredType,
  spellParameters,
  spellType,
  withTypeParameters,
} from './types.ts';

export interface Member {
  name: string;
  shape: string;
  parameters?: string[];
  /** What an override or a hiding field has in common with it. */
  identity: string;
  isInherited?: boolean;
}

/** What a type's members depend on it for. */
export interface Container {
  name: string;
  scope: Scope;
  isInterface: boolean;
  isAbstract: boolean;
  /** Whether it can have subclasses, through which users may get at its protected members. */
  isExtensible: boolean;
  /** Whether users can write such a subclass themselves. */
  isOpen: boolean;
  /** A record's components, which have accessors whether or not they are written out. */
  components: readonly string[];
}

export type Access = 'public' | 'protected';

/** Keywords, and annotations by simple name: `public`, `@Override`. */
export function modifiersOf(declaration: SyntaxNode): Set<string> {
  const modifiers = childOf(declaration, 'modifiers')?.children() ?? [];
  return new Set(modifiers.map((part) => (nameOf(part) ? `@${nameOf(part).split('.').at(-1)}` : part.text())));
}

/** Undefined when code outside the package cannot reach it. */
export function accessOf(modifiers: ReadonlySet<string>, container?: Container): Access | undefined {
  if (modifiers.has('public') || (container?.isInterface && !modifiers.has('private'))) return 'public';
  return modifiers.has('protected') && container?.isExtensible ? 'protected' : undefined;
}

export function membersOf(node: SyntaxNode, container: Container): Member[] {
  if (node.kind() === 'enum_constant') return [{ name: nameOf(node), identity: nameOf(node), shape: 'constant' }];
  const modifiers = modifiersOf(node);
  const access = accessOf(modifiers, container);
  if (!access) return [];
  switch (node.kind()) {
    case 'field_declaration':
    case 'constant_declaration':
      return fieldsOf(node, access, modifiers, container);
    case 'constructor_declaration':
      return [constructorOf(node, access, container)];
    case 'method_declaration':
      return [methodOf(node, access, modifiers, container)];
    case 'annotation_type_element_declaration': {
      const shape = `${spellDeclaredType(node, node, container.scope)} ${node.field('value') ? 'optional' : 'required'}`;
      return [{ name: nameOf(node), identity: nameOf(node), shape }];
    }
    default:
      return [];
  }
}

function fieldsOf(node: SyntaxNode, access: Access, modifiers: Set<string>, container: Container): Member[] {
  const kept = ['static', 'final'].filter((modifier) => container.isInterface || modifiers.has(modifier));
  return node.fieldChildren('declarator').map((declarator) => ({
    name: nameOf(declarator),
    identity: nameOf(declarator),
    shape: [access, ...kept, spellDeclaredType(node, declarator, container.scope)].join(' '),
  }));
}

/** `node` is the constructor, or for one that the compiler supplies, the type. */
export function constructorOf(node: SyntaxNode, access: Access, { name, isAbstract, scope }: Container): Member {
  const isWritten = node.is('constructor_declaration');
  const call = isWritten ? spellCall(node, scope) : spellParameters(node.field('parameters'), scope);
  // Only a subclass can call an abstract class's constructor, whichever way it is marked.
  const shape = `${isAbstract ? 'protected' : access} new ${call}`;
  return { name, identity: CONSTRUCTOR, shape, parameters: parameterNamesOf(node) };
}

export const CONSTRUCTOR = 'new';

const METHODS_OF_OBJECT = new Set(['toString()', 'hashCode()', 'equals(Object)', 'finalize()']);

function methodOf(node: SyntaxNode, access: Access, modifiers: Set<string>, container: Container): Member {
  const name = nameOf(node);
  const scope = withTypeParameters(node, container.scope);
  const parameters = spellParameters(node.field('parameters'), scope);
  const identity = `${name}${parameters}`;
  const isStatic = modifiers.has('static');
  const isAbstract = modifiers.has('abstract') || (container.isInterface && !node.field('body'));
  const isFinal = modifiers.has('final') && container.isExtensible && !isStatic;
  const kept = [isStatic && 'static', isAbstract && 'abstract', isFinal && 'final'].filter(Boolean);
  const isAccessor = parameters === '()' && container.components.includes(name);
  return {
    name,
    identity,
    shape: [access, ...kept, spellDeclaredType(node, node, scope), spellCall(node, container.scope)].join(' '),
    parameters: parameterNamesOf(node),
    isInherited: modifiers.has('@Override') || METHODS_OF_OBJECT.has(identity) || isAccessor,
  };
}

/** Naming one of these after `throws` asks nothing of a caller. */
const UNCHECKED =
  /^(Runtime|Illegal(Argument|State)|NullPointer|UnsupportedOperation|\w*IndexOutOfBounds|NumberFormat|ClassCast|NoSuchElement|Arithmetic|Security|UncheckedIO)Exception$/;

/** The type parameters, parameters and checked exceptions of a method or a constructor. */
function spellCall(node: SyntaxNode, outer: Scope): string {
  const scope = withTypeParameters(node, outer);
  const thrown = partsOf(childOf(node, 'throws')).map((type) => spellType(type, scope));
  return [
    spellType(node.field('type_parameters'), scope),
    spellParameters(node.field('parameters'), scope),
    ...thrown.filter((type) => !UNCHECKED.test(type)).sort(),
  ]
    .join(' ')
    .trim();
}
