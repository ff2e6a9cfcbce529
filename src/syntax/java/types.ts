import { childOf, kindOf, nameOf, partsOf } from '../nodes.ts';
import type { SyntaxNode } from '../parse.ts';
import { shapeOf } from '../tokens.ts';

/** What the names in a declaration stand for. */
export interface Scope {
  packageName: string;
  /** Full names, by simple name. */
  imports: ReadonlyMap<string, string>;
  /** Outermost first. */
  typeParameters: readonly string[];
}

export function scopeOf(file: SyntaxNode): Scope {
  const imported = partsOf(file).flatMap((part) => (part.is('import_declaration') ? dottedNameIn(part) : []));
  return {
    packageName: dottedNameIn(childOf(file, 'package_declaration')),
    imports: new Map(imported.map((name) => [simpleNameOf(name), name])),
    typeParameters: [],
  };
}

export function dottedNameIn(node: SyntaxNode | undefined): string {
  const name = partsOf(node).find((part) => kindOf(part).endsWith('identifier'));
  return name ? shapeOf(name).replaceAll(' ', '') : '';
}

function simpleNameOf(name: string): string {
  return name.slice(name.lastIndexOf('.') + 1);
}

export function withTypeParameters(declaration: SyntaxNode, scope: Scope): Scope {
  const parameters = partsOf(declaration.field('type_parameters'));
  const names = parameters.map((parameter) => childOf(parameter, 'type_identifier')?.text() ?? '');
  return { ...scope, typeParameters: [...scope.typeParameters, ...names] };
}

/** A type, spelled the same however it is imported or annotated and whatever its type parameters are called. */
export function spellType(type: SyntaxNode | null | undefined, scope: Scope): string {
  if (!type) return '';
  return shapeOf(type, isAnnotation, (part) => {
    if (!kindOf(part).endsWith('type_identifier')) return undefined;
    return [spellName(shapeOf(part, isAnnotation).replaceAll(' ', ''), scope)];
  });
}

export function isAnnotation(node: SyntaxNode): boolean {
  return node.kind() === 'annotation' || node.kind() === 'marker_annotation';
}

/** The JDK's types whose simple names it uses twice. */
const NAMESAKES = new Set(['java.sql.Date', 'java.awt.List']);

/**
 * The JDK's types and the project's own go by their simple names, since a wildcard import hides their package.
 * Another library's keep theirs, so that swapping the library shows.
 */
function spellName(written: string, { packageName, imports, typeParameters }: Scope): string {
  const position = typeParameters.lastIndexOf(written);
  if (position >= 0) return `$${position}`;
  const [first = '', ...rest] = written.split('.');
  const name = [imports.get(first) ?? first, ...rest].join('.');
  const project = packageName.split('.').slice(0, 2).join('.');
  const isForeign = /^[a-z]/.test(name) && !name.startsWith('java.') && !name.startsWith(`${project}.`);
  return isForeign || NAMESAKES.has(name) ? name : simpleNameOf(name);
}

function parametersIn(list: SyntaxNode | null): SyntaxNode[] {
  return partsOf(list).filter((parameter) => !parameter.is('receiver_parameter'));
}

export function parameterNamesOf(declaration: SyntaxNode): string[] {
  return parametersIn(declaration.field('parameters')).map(nameOf);
}

export function spellParameters(list: SyntaxNode | null, scope: Scope): string {
  return `(${parametersIn(list)
    .map((parameter) => spellParameter(parameter, scope))
    .join(', ')})`;
}

function spellParameter(parameter: SyntaxNode, scope: Scope): string {
  if (parameter.kind() === 'formal_parameter') return spellDeclaredType(parameter, parameter, scope);
  const type = partsOf(parameter).find((part) => !part.is('modifiers'));
  return `${spellType(type, scope)} ...`;
}

/** Brackets may follow the name instead of the type: `int sizes[]`. */
export function spellDeclaredType(declaration: SyntaxNode, declarator: SyntaxNode, scope: Scope): string {
  return `${spellType(declaration.field('type'), scope)} ${spellType(declarator.field('dimensions'), scope)}`.trim();
}
