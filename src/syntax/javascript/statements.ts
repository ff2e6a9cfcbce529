import { addMember, declare, openScope } from '../graph/declaration.ts';
import { childOf, fieldOf, flatten, kindOf, partsOf, unquote } from '../nodes.ts';
import type { SyntaxNode } from '../parse.ts';
import { VALUE } from '../surface.ts';
import { type Block, readAssigned, readDefiningCall } from './assignments.ts';
import { type Binding, readExportList, readImport, readVariables } from './bindings.ts';
import { isClass, readClass } from './classes.ts';
import { isFunction, readFunction } from './shapes.ts';
import { readEnum, readInterface, readTypeAlias } from './types.ts';
import { readValue } from './values.ts';

/** What a statement can sit in and still run when the module loads. */
const CONTAINERS = new Set([
  'statement_block',
  'if_statement',
  'else_clause',
  'try_statement',
  'catch_clause',
  'expression_statement',
  'sequence_expression',
  'parenthesized_expression',
  'unary_expression',
]);
const DEEPEST_BLOCK = 8;

interface Reading extends Block {
  /** Inside `declare`, or in a declaration file. */
  isAmbient: boolean;
  depth: number;
}

/** Reads the statements of a module or namespace into its scope and its exports. */
export function readStatements(body: SyntaxNode | undefined, reading: Reading): void {
  if (reading.depth > DEEPEST_BLOCK) return;
  const statements = flatten(partsOf(body), CONTAINERS);
  const exportsAll = reading.isAmbient && !statements.some((statement) => limitsExports(statement, reading.depth));
  for (const statement of statements) {
    const kind = kindOf(statement);
    if (kind === 'import_statement') readImport(statement, reading.scope);
    else if (kind === 'export_statement') readExport(statement, reading);
    else if (kind === 'assignment_expression') readAssigned(statement, reading);
    else if (kind === 'call_expression') readCall(statement, reading);
    else for (const name of bind(statement, reading)) if (exportsAll) offer(name, name, reading);
  }
}

/** An ambient namespace exports all it declares unless it has a list. A declaration file does unless it is a module. */
function limitsExports(statement: SyntaxNode, depth: number): boolean {
  const kind = kindOf(statement);
  if (depth === 0) return kind === 'export_statement' || kind === 'import_statement';
  return kind === 'export_statement' && !fieldOf(statement, 'declaration');
}

function offer(exported: string, local: string, { scope, face }: Block): void {
  if (!face.members.has(exported)) addMember(face, exported, declare(scope, { sameAs: [{ scope, names: [local] }] }));
}

function readExport(statement: SyntaxNode, reading: Reading): void {
  const [declaration, value] = [fieldOf(statement, 'declaration'), fieldOf(statement, 'value')];
  const isDefault = childOf(statement, 'default') !== undefined;
  if (declaration) for (const name of bind(declaration, reading)) offer(isDefault ? 'default' : name, name, reading);
  else if (value) addMember(reading.face, 'default', readValue(value, reading.scope));
  else if (childOf(statement, '=')) reading.face.sameAs.push(readValue(partsOf(statement)[0], reading.scope));
  else readExportList(statement, reading);
}

/** Adds what a statement declares to the scope, and gives the names. */
function bind(statement: SyntaxNode, reading: Reading): string[] {
  const { locals } = reading.scope;
  return bindingsOf(statement, reading).map(([name, declaration]) => {
    const isImplementation = kindOf(statement) === 'function_declaration' && locals.members.get(name)?.[0]?.kind;
    // Callers see only the overloads, which come first.
    if (isImplementation && /\.[cm]?tsx?$/.test(reading.scope.path)) return name;
    declaration.title = name;
    addMember(locals, name, declaration);
    return name;
  });
}

function bindingsOf(node: SyntaxNode, reading: Reading): Binding[] {
  const { scope } = reading;
  const kind = kindOf(node);
  const name = fieldOf(node, 'name')?.text() ?? '';
  if (isFunction(node)) return [[name, readFunction(node, scope)]];
  if (isClass(node)) return [[name, readClass(node, scope)]];
  if (kind === 'interface_declaration') return [[name, readInterface(node, scope)]];
  if (kind === 'type_alias_declaration') return [[name, readTypeAlias(node, scope)]];
  if (kind === 'enum_declaration') return [[name, readEnum(node, scope)]];
  if (kind === 'lexical_declaration' || kind === 'variable_declaration') return readVariables(node, reading);
  if (kind === 'internal_module' || kind === 'module') return readNamespace(node, reading);
  const [first, second] = kind === 'import_alias' || kind === 'ambient_declaration' ? partsOf(node) : [];
  if (!first) return [];
  if (kind === 'import_alias') return [[first.text(), readValue(second, scope)]];
  const ambient = { ...reading, isAmbient: true };
  if (childOf(node, 'global')) return readAugmentation('global', first, ambient);
  return kindOf(first) === kind ? [] : bindingsOf(first, ambient);
}

function readBody(body: SyntaxNode | undefined, reading: Reading): Block['face'] {
  const face = declare(reading.scope, { shape: VALUE });
  const scope = openScope(reading.scope.path, reading.scope);
  readStatements(body, { ...reading, scope, face, depth: reading.depth + 1 });
  return face;
}

function readNamespace(node: SyntaxNode, reading: Reading): Binding[] {
  const [name, body] = [fieldOf(node, 'name'), fieldOf(node, 'body')];
  if (kindOf(name) === 'string') return readAugmentation(unquote(name), body, reading);
  const [outermost = '', ...inner] = unquote(name).split('.', DEEPEST_BLOCK);
  const namespace = inner.reduceRight(
    (member, part) => declare(reading.scope, { shape: VALUE, members: new Map([[part, [member]]]) }),
    readBody(body, reading),
  );
  return [[outermost, namespace]];
}

/** `declare global` and `declare module 'name'` take effect without being exported, and bind nothing here. */
function readAugmentation(name: string, body: SyntaxNode | undefined, reading: Reading): Binding[] {
  // One that adds to the package's own module stays in force when a star export turns into a list.
  const overlooked = name.startsWith('.') ? (['adds', 'removes'] as const) : undefined;
  addMember(reading.face, name, { ...readBody(body, reading), overlooked });
  return [];
}

/** Older packages wrap the module in a function that is called at once, and UMD passes that function a factory. */
function readCall(call: SyntaxNode, reading: Reading): void {
  const callee = fieldOf(call, 'function');
  const isBound = /^(call|apply)$/.test(unquote(fieldOf(callee, 'property')));
  const called = isBound ? fieldOf(callee, 'object') : callee;
  const [wrapper] = flatten(called ? [called] : [], CONTAINERS);
  if (!wrapper || !isFunction(wrapper)) {
    readDefiningCall(call, reading);
    return;
  }
  const factories = flatten(partsOf(fieldOf(call, 'arguments')), CONTAINERS).filter(isFunction);
  for (const inner of [wrapper, ...factories]) {
    readStatements(fieldOf(inner, 'body'), { ...reading, depth: reading.depth + 1 });
    const result = inner === wrapper ? undefined : childOf(fieldOf(inner, 'body'), 'return_statement');
    if (result) reading.face.sameAs.push(readValue(partsOf(result)[0], reading.scope));
  }
}
