import { childOf, kindOf, partsOf } from '../nodes.ts';
import type { SyntaxNode } from '../parse.ts';
import { type Respell, shapeOf } from '../tokens.ts';

/** What the names in a declaration stand for. */
export interface Scope {
  /** Type and const parameters, outermost first. */
  parameters: readonly string[];
  /** The lifetimes that could not be elided. */
  lifetimes: readonly string[];
  self?: string;
}

export const MODULE_SCOPE: Scope = { parameters: [], lifetimes: [] };

/** A shape holds each path between these marks until the whole crate is known and the path can be looked up. */
export const MARKED_PATH = /«([^«»]*)»/g;

export function markPath(path: string): string {
  return `«${path}»`;
}

/** A type, spelled the same whatever its parameters are called and whether or not its lifetimes are elided. */
export function spellType(type: SyntaxNode | null | undefined, scope: Scope): string {
  return type ? shapeOf(type, undefined, respellIn(scope)) : '';
}

function respellIn(scope: Scope): Respell {
  const isElided = (part: SyntaxNode): boolean =>
    part.kind() === 'lifetime' && part.text() !== "'static" && !scope.lifetimes.includes(part.text());
  return (part) => {
    switch (part.kind()) {
      case 'type_identifier':
      case 'scoped_type_identifier':
        return spellPath(part, scope);
      case 'identifier':
        return scope.parameters.includes(part.text()) ? spellPath(part, scope) : undefined;
      case 'lifetime':
        if (part.text() === "'static") return ["'static"];
        return isElided(part) ? [] : [`'${scope.lifetimes.indexOf(part.text())}`];
      case 'type_arguments': {
        const kept = partsOf(part).filter((argument) => !isElided(argument));
        return kept.length === 0 ? [] : ['<', ...kept.flatMap((argument) => [argument, ',']), '>'];
      }
      case 'parameter':
        return [part.field('type') ?? ''];
      case 'dyn':
      case 'attribute_item':
        return [];
      default:
        return undefined;
    }
  };
}

function spellPath(node: SyntaxNode, { parameters, self }: Scope): string[] | undefined {
  const written = node.text().replace(/\s/g, '');
  if (written.includes('<')) return undefined;
  if (written === 'Self' && self) return [self];
  const [first = '', ...rest] = written.split('::');
  if (parameters.includes(first)) return [[`$${parameters.indexOf(first)}`, ...rest].join('::')];
  return [first === 'Self' ? written : markPath(written)];
}

function parameterNameOf(parameter: SyntaxNode): string {
  return /^(?:const\s+)?([^\s:=]*)/.exec(parameter.text())?.[1] ?? '';
}

function declaredBy(declaration: SyntaxNode): SyntaxNode[] {
  return partsOf(declaration.field('type_parameters')).filter((parameter) => parameter.kind() !== 'attribute_item');
}

export function withGenerics(declaration: SyntaxNode, outer: Scope): Scope {
  const names = declaredBy(declaration).map(parameterNameOf);
  const lifetimes = names.filter((name) => name.startsWith("'"));
  // A function's only lifetime is nearly always the one that elision would supply.
  const isElidable = kindOf(declaration).startsWith('function') && lifetimes.length === 1;
  return {
    ...outer,
    parameters: [...outer.parameters, ...names.filter((name) => !name.startsWith("'"))],
    lifetimes: [...outer.lifetimes, ...(isElidable ? [] : lifetimes)],
  };
}

/** Every bound and default, one by one, so that it is the same whether it stands inline or after `where`. */
export function boundsOf(declaration: SyntaxNode, scope: Scope): string[] {
  const clause = childOf(declaration, 'where_clause');
  return [...declaredBy(declaration), ...partsOf(clause)].flatMap((entry) => {
    const bounded = entry.kind() === 'optional_type_parameter' ? (entry.field('name') ?? entry) : entry;
    const subject = spellType(bounded.field('left') ?? bounded.field('name') ?? bounded, scope);
    const bounds = partsOf(bounded.field('bounds')).map((bound) => spellType(bound, scope));
    const fallback = spellType(entry.field('default_type'), scope);
    const constant = spellType(entry.kind() === 'const_parameter' ? entry.field('type') : null, scope);
    return [
      ...bounds.flatMap((bound) => (bound && subject ? `${subject}: ${bound}` : [])),
      ...(fallback ? [`${subject} = ${fallback}`] : []),
      ...(constant ? [`const ${constant}`] : []),
    ];
  });
}

/** How many parameters a declaration has in scope. Lifetimes count only where users have to supply them. */
export function arityOf(declaration: SyntaxNode, { parameters }: Scope): string {
  const takesLifetimes = /^(struct|enum|union|trait|type)_item$/.test(kindOf(declaration));
  const lifetimes = declaredBy(declaration).filter((parameter) => parameter.text().startsWith("'"));
  return `<${takesLifetimes ? lifetimes.length : 0}, ${parameters.length}>`;
}
