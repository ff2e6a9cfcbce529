import { dottedName, fieldOf, flatten, kindOf, unquote } from '../nodes.ts';
import type { Statement } from './functions.ts';

const LISTS = new Set([
  'list',
  'tuple',
  'expression_list',
  'parenthesized_expression',
  'binary_operator',
  'argument_list',
  'list_splat',
]);

interface ExportList {
  names: string[];
  /** The modules whose own `__all__` it takes in. */
  borrowed: string[][];
  /** Whether nothing in it is computed. */
  isComplete: boolean;
}

/** What a module's `__all__` says, if it has one. */
export function readExportList(statements: readonly Statement[]): ExportList | undefined {
  const values = statements.flatMap(({ node }) => {
    const isCall = /^__all__\.(extend|append)$/.test(fieldOf(node, 'function')?.text() ?? '');
    const isAssigned = kindOf(node).endsWith('assignment') && fieldOf(node, 'left')?.text() === '__all__';
    return (isCall && fieldOf(node, 'arguments')) || (isAssigned && fieldOf(node, 'right')) || [];
  });
  if (values.length === 0) return undefined;
  const items = flatten(values, LISTS);
  const names = items.filter((item) => kindOf(item) === 'string').map(unquote);
  const borrowed = items
    .map((item) => dottedName(item) ?? [])
    .filter((name) => name.length > 1 && name.pop() === '__all__');
  return { names, borrowed, isComplete: names.length + borrowed.length === items.length };
}
