import { fieldOf, flatten, kindOf, partsOf } from '../nodes.ts';
import type { SyntaxNode } from '../parse.ts';
import { type Statement, undecorate } from './functions.ts';

export interface Assignment {
  targets: SyntaxNode[];
  type?: SyntaxNode;
  /** Absent when it is unpacked into several targets. */
  value?: SyntaxNode;
}

const CONTAINERS = new Set([
  'block',
  'expression_statement',
  'elif_clause',
  'else_clause',
  'try_statement',
  'except_clause',
  'finally_clause',
  'with_statement',
]);
const UNPACKING = new Set(['pattern_list', 'tuple_pattern', 'list_pattern', 'list_splat_pattern']);

/** The statements of a body, with those under `if`, `try` and `with`, but not those that only a script's run reaches. */
export function statementsOf(body: SyntaxNode | undefined): Statement[] {
  const found: Statement[] = [];
  const pending = flatten(partsOf(body), CONTAINERS).reverse();
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (kindOf(node) !== 'if_statement') found.push(undecorate(node));
    else if (!/__name__\s*==\s*['"]__main__/.test(fieldOf(node, 'condition')?.text() ?? '')) {
      for (const inner of flatten(partsOf(node), CONTAINERS).reverse()) pending.push(inner);
    }
  }
  return found;
}

export function readAssignment(node: SyntaxNode): Assignment {
  const sides: SyntaxNode[] = [];
  let value: SyntaxNode | undefined = node;
  for (; kindOf(value) === 'assignment'; value = fieldOf(value, 'right')) {
    const left = fieldOf(value, 'left');
    if (left) sides.push(left);
  }
  const isUnpacked = sides.some((side) => UNPACKING.has(kindOf(side)));
  return { targets: flatten(sides, UNPACKING), type: fieldOf(node, 'type'), value: isUnpacked ? undefined : value };
}
