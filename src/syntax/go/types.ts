import { nameOf, partsOf } from '../nodes.ts';
import type { SyntaxNode } from '../parse.ts';
import { type Respell, shapeOf } from '../tokens.ts';

/** What the names in a declaration stand for. */
export interface Scope {
  /** Import paths, by the name that the file knows them by. */
  imports: ReadonlyMap<string, string>;
  typeParameters: readonly string[];
}

type Part = SyntaxNode | string;

const SYNONYMS = new Map([
  ['any', 'interface { }'],
  ['byte', 'uint8'],
  ['rune', 'int32'],
]);

export function importsOf(file: SyntaxNode): Map<string, string> {
  const specs = partsOf(file)
    .filter((part) => part.is('import_declaration'))
    .flatMap((declaration) => declaration.findAll({ rule: { kind: 'import_spec' } }));
  return new Map(
    specs.map((spec) => {
      const path = spec.field('path')?.text().slice(1, -1) ?? '';
      return [nameOf(spec) || usualNameOf(path), path];
    }),
  );
}

/** `gopkg.in/yaml.v3` and `example.com/go-yaml/v2` are both known as `yaml`. */
function usualNameOf(importPath: string): string {
  return importPath.replace(/[./]v\d+$/, '').replace(/^.*\/(go-)?|[.-]go$/g, '');
}

/** A type, spelled the same whatever its parameters, type parameters and imports are called. */
export function spellType(type: SyntaxNode | null | undefined, scope: Scope): string {
  return type ? shapeOf(type, undefined, respellIn(scope)) : '';
}

/** The type of a function, method or function literal. */
export function spellFunction(declaration: SyntaxNode, scope: Scope): string {
  const parts = functionParts(declaration);
  return parts.map((part) => (typeof part === 'string' ? part : spellType(part, scope))).join(' ');
}

function respellIn({ imports, typeParameters }: Scope): Respell {
  return (part) => {
    switch (part.kind()) {
      case 'type_identifier': {
        const position = typeParameters.indexOf(part.text());
        return [position >= 0 ? `$${position}` : (SYNONYMS.get(part.text()) ?? part.text())];
      }
      case 'qualified_type': {
        const qualifier = part.field('package')?.text() ?? '';
        return [`${imports.get(qualifier) ?? qualifier}.${nameOf(part)}`];
      }
      case 'function_type':
        return functionParts(part);
      case 'method_elem':
        return [nameOf(part), ...functionParts(part)];
      case 'type_parameter_list':
        return ['[', ...typesOf(part), ']'];
      case ';':
        return [];
      default:
        return undefined;
    }
  };
}

function functionParts(declaration: SyntaxNode): Part[] {
  const result = declaration.field('result');
  const results = result && !result.is('parameter_list') ? [result] : typesOf(result);
  return ['func (', ...typesOf(declaration.field('parameters')), ') (', ...results, ')'];
}

/** One type for each parameter, so that `a, b int` reads as `int, int` does. */
function typesOf(list: SyntaxNode | null): Part[] {
  const parameters = partsOf(list).flatMap((parameter) => {
    const type = parameter.field('type') ?? parameter;
    const parts = parameter.is('variadic_parameter_declaration') ? ['...', type] : [type];
    return Array.from({ length: Math.max(1, namesOf(parameter).length) }, () => parts);
  });
  return parameters.flatMap((parts, index) => (index === 0 ? parts : [',', ...parts]));
}

export function namesOf(declaration: SyntaxNode): string[] {
  return declaration.fieldChildren('name').flatMap((name) => (name.isNamed() ? name.text() : []));
}

/** For a function, a method or a function type. */
export function parameterNamesOf(node: SyntaxNode | null | undefined): string[] {
  return partsOf(node?.field('parameters')).flatMap(namesOf);
}
