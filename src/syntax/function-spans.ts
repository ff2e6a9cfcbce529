import { fieldOf, kindOf, partsOf, textOf } from './nodes.ts';
import type { Grammar, SyntaxNode } from './parse.ts';

export interface FunctionSpan {
  /** Empty for a function without one. */
  name: string;
  /** Counted from 1. Annotations above the name are left out. */
  first: number;
  last: number;
  /** Lines of Python's docstring, which other languages keep above the function. */
  docstring?: { first: number; last: number };
  /** Where the parser skipped or made up something, the end may be another function's. */
  isSound: boolean;
}

const JAVASCRIPT = [
  'function_declaration',
  'function_expression',
  'generator_function_declaration',
  'generator_function',
  'arrow_function',
  'method_definition',
];
const KINDS: Record<Grammar, string[]> = {
  JavaScript: JAVASCRIPT,
  TypeScript: JAVASCRIPT,
  Tsx: JAVASCRIPT,
  python: ['function_definition'],
  go: ['function_declaration', 'method_declaration', 'func_literal'],
  rust: ['function_item', 'closure_expression'],
  java: ['method_declaration', 'constructor_declaration', 'compact_constructor_declaration', 'lambda_expression'],
};

const TEST_BLOCK =
  /^(?:(?:Deno|QUnit|t|ginkgo)\.)?[fxFX]?(?:describe|context|suite|it|test|specify|module|Describe|Context|When|It)\w{0,12}(?:$|[.(])|^[tb]\.Run$/;

/** A test block, or a module's wrapper: neither is long for doing too much. */
function isContainer(node: SyntaxNode): boolean {
  const parent = node.parent();
  const call = parent?.parent();
  if (kindOf(call) !== 'call_expression') return false;
  if (kindOf(parent) === 'parenthesized_expression') return true;
  return /^argument/.test(kindOf(parent)) && TEST_BLOCK.test(textOf(fieldOf(call, 'function')));
}

function linesOf(node: SyntaxNode): { first: number; last: number } {
  const { start, end } = node.range();
  return { first: start.line + 1, last: end.line + 1 };
}

/** The functions that take more than `limit` lines, outer ones first. */
export function longFunctions(root: SyntaxNode, grammar: Grammar, limit: number): FunctionSpan[] {
  return root.findAll({ rule: { any: KINDS[grammar].map((kind) => ({ kind })) } }).flatMap((node) => {
    const { first, last } = linesOf(node);
    if (last - first < limit || isContainer(node)) return [];
    const [name, body] = [fieldOf(node, 'name'), fieldOf(node, 'body')];
    const [opening] = grammar === 'python' ? partsOf(body) : [];
    const isDocstring = kindOf(opening) === 'expression_statement' && kindOf(partsOf(opening)[0]) === 'string';
    const isClosed = grammar === 'python' || body?.children().at(-1)?.text() !== '';
    return {
      name: textOf(name ?? fieldOf(node.parent(), 'name')),
      first: name ? linesOf(name).first : first,
      last,
      docstring: opening && isDocstring ? linesOf(opening) : undefined,
      isSound: isClosed && !node.find({ rule: { kind: 'ERROR' } }),
    };
  });
}
