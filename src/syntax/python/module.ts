import { addMember, type Declaration, declare, type Module, openScope, type Scope } from '../graph/declaration.ts';
import { constantOf } from '../graph/defaults.ts';
import { dottedName, errorsIn, fieldOf, kindOf, partsOf } from '../nodes.ts';
import { parseSource, type SyntaxNode } from '../parse.ts';
import { VALUE } from '../surface.ts';
import { annotationShape } from './annotations.ts';
import { readClass } from './classes.ts';
import { readExportList } from './export-list.ts';
import { readFunction, type Statement } from './functions.ts';
import { isPackageIndex, readImport } from './imports.ts';
import { type Assignment, readAssignment, statementsOf } from './statements.ts';

const HOUSEKEEPING = /(^|\.)(get_?[lL]ogger|TypeVar|TypeVarTuple|ParamSpec)$/;
const TYPE_CONSTRUCTOR = /^(\w+\.)?([tT]uple|[lL]ist|[dD]ict|Union|Optional|Callable|Literal)\[/;

export async function readModule(path: string, text: string): Promise<Module> {
  const root = await parseSource('python', text);
  const scope = openScope(path);
  const face = declare(scope, { kind: 'module' });
  const statements = statementsOf(root);
  const offered = new Map<string, Partial<Declaration>>();
  for (const statement of statements) {
    if (/^import_(from_)?statement$/.test(kindOf(statement.node))) {
      const { names, star, mustBeLocal } = readImport(statement.node, scope);
      for (const name of names) offered.set(name, { mustBeLocal });
      if (star) face.inherits.push({ scope, module: star, names: [] });
    }
    for (const [name, declaration, overlooked] of definitionsOf(statement, scope)) {
      // `except ImportError: name = None` stands in for an import, and is no more an export than that is.
      const isStandIn = declaration.shape === VALUE && scope.locals.members.get(name)?.some(({ shape }) => !shape);
      addMember(scope.locals, name, { ...declaration, title: name });
      if (!isStandIn) offered.set(name, { overlooked });
    }
  }
  const offer = (name: string, terms?: Partial<Declaration>): void => {
    face.members.set(name, [declare(scope, { sameAs: [{ scope, names: [name] }], ...terms })]);
  };
  const listed = readExportList(statements);
  if (listed?.isComplete) face.inherits = [];
  else for (const [name, terms] of offered) if (!name.startsWith('_')) offer(name, terms);
  for (const name of listed?.names ?? []) offer(name);
  for (const names of listed?.borrowed ?? []) face.inherits.push({ scope, names });
  return { face, importable: scope.locals, isBroken: hidesDeclarations(root) };
}

type Definition = [name: string, declaration: Declaration, overlooked?: Declaration['overlooked']];

function definitionsOf(statement: Statement, scope: Scope): Definition[] {
  const { node } = statement;
  const kind = kindOf(node);
  const name = fieldOf(node, 'name')?.text() ?? '';
  if (kind === 'function_definition') return [[name, readFunction(statement, scope)]];
  if (kind === 'class_definition') return [[name, readClass(statement, scope)]];
  if (kind === 'type_alias_statement') {
    const [left, right] = partsOf(node);
    return [[left?.text().split('[')[0] ?? '', readAlias(right, scope)]];
  }
  if (kind !== 'assignment') return [];
  const assignment = readAssignment(node);
  const names = assignment.targets.flatMap((target) => (kindOf(target) === 'identifier' ? target.text() : []));
  return names.map((each) => readVariable(each, assignment, scope));
}

function readAlias(value: SyntaxNode | undefined, scope: Scope): Declaration {
  const alias = declare(scope);
  alias.shape = `type ${annotationShape(value, scope, alias)}`;
  return alias;
}

/** Few authors put an underscore on a constant of their own, so a new one is API only in a package's index or a list. */
function readVariable(name: string, { type, value }: Assignment, scope: Scope): Definition {
  const overlooked = isPackageIndex(scope.path) ? undefined : (['adds'] as const);
  if (type ? /\bTypeAlias\b/.test(type.text()) : looksLikeType(name, value))
    return [name, readAlias(value, scope), overlooked];
  const variable = declare(scope, { shape: VALUE, constant: constantOf(value) });
  const [same, callee] = [dottedName(value), dottedName(fieldOf(value, 'function'))];
  if (HOUSEKEEPING.test(callee?.join('.') ?? '')) return [name, variable, ['adds', 'removes']];
  if (same) variable.sameAs.push({ scope, names: same, isWrapped: true });
  if (callee && /^_?[A-Z]/.test(callee.at(-1) ?? '')) variable.uses.push({ scope, names: callee });
  if (value && kindOf(value) === 'lambda') return [name, readFunction({ node: value, decorators: new Map() }, scope)];
  return [name, variable, overlooked];
}

function looksLikeType(name: string, value: SyntaxNode | undefined): boolean {
  if (!/^(subscript|binary_operator)$/.test(kindOf(value))) return false;
  return /^_?[A-Z]\w*[a-z]/.test(name) || TYPE_CONSTRUCTOR.test(value?.text() ?? '');
}

function hidesDeclarations(root: SyntaxNode): boolean {
  const hides = (error: SyntaxNode): boolean =>
    error.ancestors().some((node) => kindOf(node) === 'function_definition')
      ? /\n {0,4}(async def|def|class) /.test(error.text())
      : /\b(def|class|import|__all__)\b/.test(error.text());
  return kindOf(root) === 'ERROR' || errorsIn(root).some(hides);
}
