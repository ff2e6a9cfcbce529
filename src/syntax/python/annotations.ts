import type { Declaration, Scope } from '../graph/declaration.ts';
import type { SyntaxNode } from '../parse.ts';
import { shapeOf } from '../tokens.ts';

/** An open bracket: the name before it, and its arguments so far, each a list of alternatives. */
interface Bracket {
  head: string;
  items: string[][];
}

const TOKEN = /[\p{ID_Continue}.]+|[^\s'"]/gu;
const TYPING_PREFIX = /^(t|re|typing|typing_extensions|(collections\.|c|_)?abc)\./;
const OLD_SPELLING = /^(List|Dict|Set|FrozenSet|Tuple|Type)$/;

/**
 * A type in one spelling, so that `"Optional[List[X]]"` and `list[X] | None` are the same. The names in it are noted
 * in `user`, since they lead to more of the API.
 */
export function annotationShape(node: SyntaxNode | undefined, scope: Scope, user: Declaration): string {
  if (!node) return '';
  const outer: Bracket[] = [];
  let open: Bracket = { head: '', items: [[]] };
  let previous = '';
  for (const token of shapeOf(node).replaceAll(' . ', '.').match(TOKEN) ?? []) {
    if (token === '[') {
      outer.push(open);
      open = { head: (/\w$/.test(previous) && open.items.at(-1)?.pop()) || '', items: [[]] };
    } else if (token === ']') {
      const closed = close(open);
      open = outer.pop() ?? open;
      for (const alternative of closed) open.items.at(-1)?.push(alternative);
    } else if (token === ',') open.items.push([]);
    else if (!'|()'.includes(token)) {
      const name = token.replace(TYPING_PREFIX, '');
      open.items.at(-1)?.push(OLD_SPELLING.test(name) ? name.toLowerCase() : name);
      if (open.head !== 'Literal' && /^[\p{L}_]/u.test(token)) user.uses.push({ scope, names: token.split('.') });
    }
    previous = token;
  }
  return open.items.map(joinAlternatives).join(',');
}

function close({ head, items }: Bracket): string[] {
  if (head === 'Optional') return [...items.flat(), 'None'];
  if (head === 'Union') return items.flat();
  if (head === 'Annotated' || head === 'Final' || head === 'ClassVar') return items[0] ?? [];
  const written = items.map(joinAlternatives);
  return [`${head}[${head === 'Literal' ? written.sort() : written}]`];
}

function joinAlternatives(alternatives: string[]): string {
  const distinct = new Set(alternatives);
  // To a type checker, `float` takes in `int`.
  if (distinct.has('float')) distinct.delete('int');
  return [...distinct].sort().join('|');
}
