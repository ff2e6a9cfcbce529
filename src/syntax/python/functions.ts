import { type Declaration, declare, type Scope } from '../graph/declaration.ts';
import { writtenDefault } from '../graph/defaults.ts';
import { childOf, dottedName, fieldOf, kindOf, partsOf } from '../nodes.ts';
import type { SyntaxNode } from '../parse.ts';
import { VALUE } from '../surface.ts';
import { annotationShape } from './annotations.ts';

/** A `def` or `class`, or any other statement, with the decorators above it. */
export interface Statement {
  node: SyntaxNode;
  decorators: Map<string, SyntaxNode>;
}

const CONVENTIONS = ['staticmethod', 'classmethod', 'abstractmethod', 'contextmanager', 'asynccontextmanager'];
// Swapping a mutable default for `None` is a common repair that no caller notices.
const EMPTY_DEFAULT = /^(None|\[ \]|\{ \}|(list|dict|set|tuple|frozenset)? ?\( \))$/;
const PRIVATE_OPTION = /^_\w+:.*=/;

export function undecorate(statement: SyntaxNode): Statement {
  const node = kindOf(statement) === 'decorated_definition' ? fieldOf(statement, 'definition') : undefined;
  const decorators = (node ? partsOf(statement) : []).flatMap((decorator): [string, SyntaxNode][] => {
    const expression = kindOf(decorator) === 'decorator' ? partsOf(decorator)[0] : undefined;
    const name = dottedName(fieldOf(expression, 'function') ?? expression)?.at(-1);
    return name && expression ? [[name, expression]] : [];
  });
  return { node: node ?? statement, decorators: new Map(decorators) };
}

export function readFunction({ node, decorators }: Statement, scope: Scope, isMethod = false): Declaration {
  const callable = declare(scope, { kind: 'callable' });
  const name = fieldOf(node, 'name')?.text() ?? '';
  const all = partsOf(fieldOf(node, 'parameters'));
  const hasReceiver = isMethod && !decorators.has('staticmethod') && !all[0]?.text().startsWith('*');
  const parameters = all.slice(hasReceiver ? 1 : 0);
  // Python itself calls most special methods, and by position.
  const isSpecial = isMethod && /^__(?!(init|new|call|init_subclass)__)\w+__$/.test(name);
  const slash = parameters.findIndex((parameter) => kindOf(parameter) === 'positional_separator');
  const shapes = parameters.flatMap((parameter, index) =>
    index === slash ? [] : parameterShape(parameter, isSpecial || index < slash, scope, callable),
  );
  const star = shapes.findIndex((shape) => /^\*(?!\*)/.test(shape));
  const keywordOnly = (star < 0 ? [] : shapes.splice(star + 1).sort()).filter((shape) => !PRIVATE_OPTION.test(shape));
  if (shapes.at(-1) === '*' && keywordOnly.length === 0) shapes.pop();
  // Only at the end can one of these come or go without moving the others.
  while (PRIVATE_OPTION.test(shapes.at(-1) ?? '')) {
    shapes.pop();
  }
  const marks = [...CONVENTIONS.filter((mark) => decorators.has(mark)), ...(childOf(node, 'async') ? ['async'] : [])];
  const generics = annotationShape(fieldOf(node, 'type_parameters'), scope, callable);
  const result = name === '__init__' ? '' : annotationShape(fieldOf(node, 'return_type'), scope, callable);
  callable.shape = `${marks.join(' ')} def${generics}(${[...shapes, ...keywordOnly].join(', ')})${result}`;
  return callable;
}

function parameterShape(parameter: SyntaxNode, isPositional: boolean, scope: Scope, user: Declaration): string {
  if (kindOf(parameter) === 'keyword_separator') return '*';
  const isTyped = kindOf(parameter) === 'typed_parameter';
  const written = (fieldOf(parameter, 'name') ?? (isTyped ? partsOf(parameter)[0] : parameter))?.text() ?? '';
  const name = /^\*+/.exec(written)?.[0] ?? (isPositional ? '_' : written);
  const type = annotationShape(fieldOf(parameter, 'type'), scope, user);
  return `${name}:${type}${defaultShape(fieldOf(parameter, 'value'), scope)}`;
}

/** A default is what every caller who omits the argument passes, so it counts, unless it is empty or a body. */
function defaultShape(fallback: SyntaxNode | undefined, scope: Scope): string {
  if (!fallback) return '';
  const written = kindOf(fallback) === 'lambda' ? 'None' : writtenDefault(fallback, scope);
  return EMPTY_DEFAULT.test(written) ? '=' : `=${written.replaceAll("'", '"')}`;
}

/** A field, property or variable of the given type. */
export function readTyped(annotation: SyntaxNode | undefined, scope: Scope): Declaration {
  const typed = declare(scope, { shape: VALUE });
  if (annotation) typed.shape = `: ${annotationShape(annotation, scope, typed)}`;
  return typed;
}
