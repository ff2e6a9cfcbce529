import { type Declaration, declare, type Scope } from '../graph/declaration.ts';
import { writtenDefault } from '../graph/defaults.ts';
import { childOf, dottedName, fieldOf, kindOf, partsOf, unquote } from '../nodes.ts';
import type { SyntaxNode } from '../parse.ts';
import { VALUE } from '../surface.ts';
import { shapeOf } from '../tokens.ts';

const FUNCTIONS = /^(arrow_function|(generator_)?function(_expression|_declaration|_signature)?)$/;
const EMPTY_DEFAULT = /^(undefined|null|\{ \}|\[ \])$/;
const DEEPEST_PATTERN = 4;

export function isFunction(node: SyntaxNode | undefined): boolean {
  return FUNCTIONS.test(kindOf(node));
}

/** A type as text. The names in it are noted in `user`, since they lead to more of the API. */
export function typeShape(node: SyntaxNode | undefined, scope: Scope, user: Declaration): string {
  if (!node) return '';
  const note = (part: SyntaxNode): void => {
    const kind = kindOf(part);
    const imported = kind === 'member_expression' && /^import\(['"](.+?)['"]\)\.([\w.$]+)$/.exec(part.text());
    if (imported) user.uses.push({ scope, module: imported[1], names: imported[2]?.split('.') ?? [] });
    if (!kind.endsWith('type_identifier') && kind !== 'type_query') return;
    const names = dottedName(kind === 'type_query' ? partsOf(part)[0] : part);
    if (names) user.uses.push({ scope, names });
  };
  note(node);
  return shapeOf(node, (part) => {
    note(part);
    return isTypeLayout(part);
  });
}

/** Separators that formatters disagree on, and parameter names in function types. */
function isTypeLayout(part: SyntaxNode): boolean {
  const kind = kindOf(part);
  if (kind === ',' || kind === ';') return kindOf(part.parent()) === 'object_type';
  if (kind === '|' || kind === '&') return !part.prev();
  return kind === 'identifier' && /_parameter$|^rest_pattern$/.test(kindOf(part.parent()));
}

/** A variable or property. `annotation` is its type, with or without the colon. */
export function readTyped(annotation: SyntaxNode | undefined, scope: Scope): Declaration {
  const typed = declare(scope, { shape: VALUE });
  const type = kindOf(annotation) === 'type_annotation' ? partsOf(annotation)[0] : annotation;
  if (type) typed.shape = `: ${typeShape(type, scope, typed)}`;
  typed.parameters = parameterNamesOf(type);
  return typed;
}

/** Any function, method or call signature. All the ways to write one give the same shape. */
export function readFunction(node: SyntaxNode, scope: Scope): Declaration {
  const callable = declare(scope, { kind: 'callable', parameters: parameterNamesOf(node) });
  const generics = typeShape(fieldOf(node, 'type_parameters'), scope, callable);
  const parameters = parametersOf(node).map((parameter) => parameterShape(parameter, scope, callable));
  if (parameters.length === 0 && readsArguments(node)) parameters.push('...');
  // A written return type already says whether callers get a promise or an iterator.
  const result =
    typeShape(fieldOf(node, 'return_type') ?? fieldOf(node, 'type'), scope, callable) ||
    ['async', '*'].filter((mark) => childOf(node, mark)).join(' ');
  callable.shape = `function${generics}(${parameters.join(', ')})${result}`;
  return callable;
}

function parametersOf(node: SyntaxNode | undefined): SyntaxNode[] {
  const single = fieldOf(node, 'parameter');
  return single ? [single] : partsOf(fieldOf(node, 'parameters'));
}

function patternOf(parameter: SyntaxNode): SyntaxNode {
  return fieldOf(parameter, 'pattern') ?? fieldOf(parameter, 'left') ?? parameter;
}

/** For a function or a function type. A parameter that is taken apart goes by its pattern. */
export function parameterNamesOf(node: SyntaxNode | undefined): string[] {
  return parametersOf(node).map((parameter) => shapeOf(patternOf(parameter)));
}

/** `function () { return f(...arguments) }` takes what `function (...all)` does. */
function readsArguments(node: SyntaxNode): boolean {
  if (kindOf(node) === 'arrow_function' || !node.text().includes('arguments')) return false;
  const ownerOf = (use: SyntaxNode): SyntaxNode | undefined =>
    use
      .ancestors()
      .find(
        (above) => kindOf(above) === 'method_definition' || (isFunction(above) && kindOf(above) !== 'arrow_function'),
      );
  return node
    .findAll({ rule: { kind: 'identifier', regex: '^arguments$' } })
    .some((use) => ownerOf(use)?.id() === node.id());
}

function parameterShape(parameter: SyntaxNode, scope: Scope, user: Declaration): string {
  const pattern = patternOf(parameter);
  const fallback = fieldOf(parameter, 'value') ?? fieldOf(parameter, 'right');
  const type = typeShape(fieldOf(parameter, 'type'), scope, user);
  const isOptional = fallback !== undefined || kindOf(parameter) === 'optional_parameter';
  // Where there is a type, it says which keys callers may pass, whichever of them the function picks out.
  const form =
    type && kindOf(pattern) !== 'rest_pattern' && kindOf(pattern) !== 'this' ? '_' : patternShape(pattern, scope, 0);
  return `${form}${isOptional ? '?' : ''}${type}${defaultShape(fallback, scope)}`;
}

function patternShape(pattern: SyntaxNode | undefined, scope: Scope, depth: number): string {
  const kind = kindOf(pattern);
  if (kind === 'rest_pattern') return '...';
  if (kind === 'this') return 'this';
  if (kind !== 'object_pattern' || depth > DEEPEST_PATTERN) return '_';
  const keys = partsOf(pattern).flatMap((part) => {
    if (kindOf(part) === 'rest_pattern') return [];
    const value = fieldOf(part, 'value') ?? part;
    const inner = patternShape(fieldOf(value, 'left') ?? value, scope, depth + 1);
    const key = unquote(fieldOf(part, 'key') ?? fieldOf(part, 'left') ?? part);
    return `${key}:${inner}${defaultShape(fieldOf(value, 'right'), scope)}`;
  });
  return `{${keys.sort().join(',')}}`;
}

/** A default is what every caller who omits the argument passes, so it counts, unless it is empty or a body. */
function defaultShape(fallback: SyntaxNode | undefined, scope: Scope): string {
  const written = fallback && !isFunction(fallback) ? writtenDefault(fallback, scope) : 'undefined';
  return EMPTY_DEFAULT.test(written) ? '' : `=${written}`;
}
