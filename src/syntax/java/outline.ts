import { childOf, hidesDeclarations, kindOf, nameOf, partsOf } from '../nodes.ts';
import { parseSource, type SyntaxNode } from '../parse.ts';
import { shapeOf } from '../tokens.ts';
import {
  type Access,
  accessOf,
  type Container,
  constructorOf,
  type Member,
  membersOf,
  modifiersOf,
} from './members.ts';
import { isAnnotation, type Scope, scopeOf, spellParameters, spellType, withTypeParameters } from './types.ts';

export interface JavaType {
  name: string;
  path: string;
  access: Access | undefined;
  /** Without its supertypes. */
  shape: string;
  supertypes: string[];
  /** Only the public and protected ones. */
  members: Member[];
  outer: JavaType | undefined;
}

export interface JavaFile {
  path: string;
  packageName: string;
  /** An outer type comes before those nested in it. */
  types: JavaType[];
  isUnparsed: boolean;
}

const TYPE_DECLARATION = /^(class|interface|enum|record|annotation_type)_declaration$/;
const DECLARES = /\b(public|protected|class|interface|enum)\b/;
/** After a brace left open, the parser takes the next member for a local variable. */
const SWALLOWED_MEMBER = { rule: { kind: 'local_variable_declaration', regex: '^(public|protected)\\s' } };

export async function outlineJava(path: string, text: string): Promise<JavaFile> {
  const file = await parseSource('java', text);
  const scope = scopeOf(file);
  const types: JavaType[] = [];
  let isUnparsed = hidesDeclarations(file, DECLARES) || file.find(SWALLOWED_MEMBER) !== null;
  const pending = partsOf(file).map((node): { node: SyntaxNode; outer?: JavaType; within?: Container } => ({ node }));
  for (const { node, outer, within } of pending) {
    if (!TYPE_DECLARATION.test(kindOf(node))) continue;
    const body = node.field('body');
    const lists = [body, childOf(body, 'enum_body_declarations')].filter((list) => !!list);
    const parts = lists.flatMap(partsOf);
    const container = containerOf(node, parts, within?.scope ?? scope);
    const access = accessOf(modifiersOf(node), within);
    const type: JavaType = {
      name: container.name,
      path,
      access,
      shape: `${access} ${headOf(node, container, within)}`,
      supertypes: supertypesOf(node, container.scope),
      members: [
        ...implicitConstructors(node, parts, access, container),
        ...parts.flatMap((part) => membersOf(part, container)),
      ],
      outer,
    };
    types.push(type);
    isUnparsed ||= lists.some((list) => hidesDeclarations(list, container.isInterface ? /\w\s*[(=]/ : DECLARES));
    for (const part of parts) pending.push({ node: part, outer: type, within: container });
  }
  return { path, packageName: scope.packageName, types, isUnparsed };
}

function containerOf(node: SyntaxNode, parts: SyntaxNode[], outer: Scope): Container {
  const modifiers = modifiersOf(node);
  const constructors = parts.filter((part) => part.is('constructor_declaration')).map(modifiersOf);
  const allowsSubclass = (isCallable: (own: Set<string>) => boolean): boolean =>
    node.kind() === 'class_declaration' &&
    !modifiers.has('final') &&
    (constructors.length === 0 || constructors.some(isCallable));
  const isInner = node.kind() === 'class_declaration' && !modifiers.has('static');
  return {
    name: nameOf(node),
    scope: withTypeParameters(node, isInner ? outer : { ...outer, typeParameters: [] }),
    isInterface: node.kind() === 'interface_declaration' || node.kind() === 'annotation_type_declaration',
    isAbstract: modifiers.has('abstract'),
    isExtensible: allowsSubclass((own) => !own.has('private')),
    isOpen: allowsSubclass((own) => own.has('public') || own.has('protected')),
    components: partsOf(node.field('parameters')).map(nameOf),
  };
}

/** These say where an annotation may be written and who can read it. */
const META_ANNOTATIONS = new Set(['Target', 'Retention', 'Repeatable', 'Inherited']);

function headOf(node: SyntaxNode, container: Container, within: Container | undefined): string {
  const modifiers = modifiersOf(node);
  const isClass = node.kind() === 'class_declaration';
  const rules = partsOf(childOf(node, 'modifiers'))
    .filter((part) => isAnnotation(part) && META_ANNOTATIONS.has(nameOf(part)))
    .flatMap((part) => [nameOf(part), ...(shapeOf(part).match(/\b[A-Z_]{2,}\b/g) ?? [])]);
  return [
    node.kind(),
    isClass && within && !within.isInterface && !modifiers.has('static') && 'inner',
    isClass && container.isAbstract && 'abstract',
    container.isOpen && 'open',
    modifiers.has('sealed') && 'sealed',
    spellType(node.field('type_parameters'), container.scope),
    node.kind() === 'record_declaration' && spellParameters(node.field('parameters'), container.scope),
    ...container.components,
    ...typesIn(childOf(node, 'permits'), container.scope).sort(),
    ...rules.sort(),
  ]
    .filter(Boolean)
    .join(' ');
}

function supertypesOf(node: SyntaxNode, scope: Scope): string[] {
  return ['superclass', 'super_interfaces', 'extends_interfaces']
    .flatMap((kind) => typesIn(childOf(node, kind), scope))
    .filter((type) => type !== 'Object');
}

function typesIn(clause: SyntaxNode | undefined, scope: Scope): string[] {
  return partsOf(childOf(clause, 'type_list') ?? clause).map((type) => spellType(type, scope));
}

/** Writing out the constructor that the compiler supplies changes nothing, and displacing it does. */
function implicitConstructors(
  node: SyntaxNode,
  parts: SyntaxNode[],
  access: Access | undefined,
  container: Container,
): Member[] {
  const hasDefault = node.kind() === 'class_declaration' && !parts.some((part) => part.is('constructor_declaration'));
  if (!access || !(hasDefault || node.kind() === 'record_declaration')) return [];
  return [constructorOf(node, access, container)];
}
