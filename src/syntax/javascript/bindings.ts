import { addMember, type Declaration, declare, type Scope } from '../graph/declaration.ts';
import { constantOf } from '../graph/defaults.ts';
import { childOf, dottedName, fieldOf, flatten, kindOf, partsOf, unquote } from '../nodes.ts';
import type { SyntaxNode } from '../parse.ts';
import { VALUE } from '../surface.ts';
import { type Block, readAssigned } from './assignments.ts';
import { readTyped } from './shapes.ts';
import { referenceTo } from './values.ts';

export type Binding = [name: string, declaration: Declaration];

const PATTERNS = new Set(['object_pattern', 'array_pattern', 'rest_pattern']);

export function readImport(statement: SyntaxNode, scope: Scope): void {
  const required = childOf(statement, 'import_require_clause');
  const module = unquote(fieldOf(required ?? statement, 'source'));
  const bind = (local: SyntaxNode | undefined, ...names: string[]): void =>
    addMember(scope.locals, unquote(local), declare(scope, { sameAs: [{ scope, module, names }] }));
  if (required) bind(partsOf(required)[0]);
  for (const part of flatten(partsOf(childOf(statement, 'import_clause')), new Set(['named_imports']))) {
    if (kindOf(part) === 'identifier') bind(part, 'default');
    else if (kindOf(part) === 'namespace_import') bind(partsOf(part)[0]);
    else bind(fieldOf(part, 'alias') ?? fieldOf(part, 'name'), unquote(fieldOf(part, 'name')));
  }
}

/** Reads `export { a as b }`, `export * from` and `export * as ns from`. */
export function readExportList(statement: SyntaxNode, { scope, face }: Block): void {
  const source = fieldOf(statement, 'source');
  const module = source && unquote(source);
  const pass = (name: SyntaxNode | undefined, ...names: string[]): void =>
    addMember(face, unquote(name), declare(scope, { sameAs: [{ scope, module, names }] }));
  const namespace = childOf(statement, 'namespace_export');
  if (namespace) pass(namespace.children().at(-1));
  else if (module && childOf(statement, '*')) face.inherits.push({ scope, module, names: [] });
  for (const specifier of partsOf(childOf(statement, 'export_clause'))) {
    pass(fieldOf(specifier, 'alias') ?? fieldOf(specifier, 'name'), unquote(fieldOf(specifier, 'name')));
  }
}

export function readVariables(statement: SyntaxNode, block: Block): Binding[] {
  return partsOf(statement).flatMap((declarator): Binding[] => {
    const [name, type, value] = ['name', 'type', 'value'].map((field) => fieldOf(declarator, field));
    if (!name) return [];
    if (kindOf(name) !== 'identifier') return readDestructured(name, value, block.scope);
    const isExports = /^(module\.)?exports$/.test(dottedName(value)?.join('.') ?? '');
    if (isExports) block.face.sameAs.push({ scope: block.scope, names: [name.text()] });
    const variable = type ? readTyped(type, block.scope) : readAssigned(value, block);
    variable.constant = constantOf(value);
    return [[name.text(), variable]];
  });
}

function readDestructured(pattern: SyntaxNode, value: SyntaxNode | undefined, scope: Scope): Binding[] {
  const source = referenceTo(value, scope);
  const bindings: Binding[] = [];
  const parts = partsOf(pattern);
  const direct = kindOf(pattern) === 'object_pattern' ? parts.length : 0;
  for (const [index, part] of parts.entries()) {
    const inner = fieldOf(part, 'value') ?? part;
    const local = fieldOf(inner, 'left') ?? inner;
    if (PATTERNS.has(kindOf(local))) {
      for (const nested of partsOf(local)) parts.push(nested);
      continue;
    }
    const key = unquote(fieldOf(part, 'key') ?? local);
    const sameAs = source && index < direct ? [{ ...source, names: [...source.names, key] }] : [];
    bindings.push([local.text(), declare(scope, { shape: VALUE, sameAs })]);
  }
  return bindings;
}
