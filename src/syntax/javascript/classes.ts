import { addMember, type Declaration, declare, type Scope } from '../graph/declaration.ts';
import { childOf, dottedName, fieldOf, kindOf, partsOf } from '../nodes.ts';
import type { SyntaxNode } from '../parse.ts';
import { isMarkedInternal, isOffered, propertyName, withModifiers } from './members.ts';
import { isFunction, readFunction, readTyped, typeShape } from './shapes.ts';

const MEMBERS = /^(method_definition|(abstract_)?method_signature|(public_)?field_definition)$/;

export function isClass(node: SyntaxNode | undefined): boolean {
  return /^(class|(abstract_)?class_declaration)$/.test(kindOf(node));
}

export function readClass(node: SyntaxNode, scope: Scope): Declaration {
  const type = declare(scope, { kind: 'callable' });
  const heritage = childOf(node, 'class_heritage');
  const extension = childOf(heritage, 'extends_clause') ?? heritage;
  const base = childOf(extension, 'extends') ? partsOf(extension)[0] : undefined;
  const names = dottedName(base);
  if (names) type.inherits.push({ scope, names });
  const abstract = childOf(node, 'abstract') ? 'abstract ' : '';
  const generics = typeShape(fieldOf(node, 'type_parameters'), scope, type);
  type.shape = `${abstract}class${generics} ${typeShape(heritage, scope, type)}`;

  const members = partsOf(fieldOf(node, 'body')).filter((member) => MEMBERS.test(kindOf(member)));
  const namesOf = (keep: (member: SyntaxNode) => unknown): Set<string | undefined> =>
    new Set(members.filter(keep).map(keyOf));
  const overloaded = namesOf((member) => kindOf(member) === 'method_signature');
  const [readable, writable] = [
    namesOf((member) => childOf(member, 'get')),
    namesOf((member) => childOf(member, 'set')),
  ];
  for (const member of members) {
    const key = keyOf(member);
    if (key === '#constructor') readParameterProperties(member, scope, type);
    const isImplementation = kindOf(member) === 'method_definition' && overloaded.has(key);
    if (key === undefined || isImplementation || isMarkedInternal(member)) continue;
    if (childOf(member, 'set') && readable.has(key)) continue;
    const declared = key === '#constructor' ? readConstructor(member, scope, !base) : readMember(member, scope);
    const isGetterOnly = childOf(member, 'get') && !writable.has(key);
    if (declared) addMember(type, key, withModifiers(declared, isGetterOnly ? ['readonly'] : []));
  }
  for (const index of partsOf(fieldOf(node, 'body')).filter((member) => kindOf(member) === 'index_signature')) {
    addMember(type, '#[index]', readTyped(index, scope));
  }
  return type;
}

function keyOf(member: SyntaxNode): string | undefined {
  const name = propertyName(fieldOf(member, 'name') ?? fieldOf(member, 'property'));
  if (!isOffered(name)) return undefined;
  return childOf(member, 'static') ? name : `#${name}`;
}

function accessOf(member: SyntaxNode): string {
  return childOf(member, 'accessibility_modifier')?.text() ?? 'public';
}

function modifiersOf(member: SyntaxNode): string[] {
  const marks = ['abstract', 'readonly', '?'].filter((mark) => childOf(member, mark));
  return accessOf(member) === 'protected' ? ['protected', ...marks] : marks;
}

function readMember(member: SyntaxNode, scope: Scope): Declaration | undefined {
  if (accessOf(member) === 'private') return undefined;
  const declared = withModifiers(readMemberType(member, scope), modifiersOf(member));
  // The base class, which may be another package's, had the member already.
  return childOf(member, 'override_modifier') ? { ...declared, overlooked: ['adds', 'removes'] } : declared;
}

/** Accessors and fields look alike to callers, and so do methods and fields that hold a function. */
export function readMemberType(member: SyntaxNode, scope: Scope): Declaration {
  if (childOf(member, 'get')) return readTyped(fieldOf(member, 'return_type'), scope);
  if (childOf(member, 'set')) return readTyped(fieldOf(partsOf(fieldOf(member, 'parameters'))[0], 'type'), scope);
  if (fieldOf(member, 'parameters')) return readFunction(member, scope);
  const [type, value] = [fieldOf(member, 'type'), fieldOf(member, 'value')];
  return !type && value && isFunction(value) ? readFunction(value, scope) : readTyped(type, scope);
}

function readConstructor(member: SyntaxNode, scope: Scope, isBaseClass: boolean): Declaration | undefined {
  if (accessOf(member) === 'private') return declare(scope, { shape: 'private' });
  const declared = withModifiers(readFunction(member, scope), modifiersOf(member));
  const isAsImplied = isBaseClass && declared.shape === 'function()';
  return isAsImplied ? undefined : declared;
}

function readParameterProperties(member: SyntaxNode, scope: Scope, type: Declaration): void {
  for (const parameter of partsOf(fieldOf(member, 'parameters'))) {
    const name = fieldOf(parameter, 'pattern')?.text();
    const isProperty = childOf(parameter, 'accessibility_modifier') ?? childOf(parameter, 'readonly');
    if (!isProperty || !isOffered(name) || accessOf(parameter) === 'private') continue;
    addMember(type, `#${name}`, withModifiers(readTyped(fieldOf(parameter, 'type'), scope), modifiersOf(parameter)));
  }
}
