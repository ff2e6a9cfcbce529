import { kindOf, partsOf, textOf } from '../nodes.ts';
import type { SyntaxNode } from '../parse.ts';
import { ALWAYS, type Dialect, helperNameOf, type Mark } from './outline.ts';

const TEST_NAME = /^(Test|Fuzz|Example)(?![a-z]|Main$)/;
const TESTING = /^(t|tt|tb|b|f|c|\w+\.[tT](\(\))?)$/;
const FAILURE = /^(Errorf?|Fatalf?|Fail|FailNow)$/;
const LIBRARY = /^(assert|require|is|must|qt)$|\.(Require|Assert)\(\)$/;
const SUITE_CHECK = /^(Equal|NotEqual|True|False|Nil|NotNil|NoError|Error|Len|Contains|Empty|NotEmpty|Panics)/;

export const go: Dialect = (node, kind, block, path) => {
  switch (kind) {
    case 'function_declaration':
    case 'method_declaration': {
      const title = textOf(node.field('name'));
      const isTest = TEST_NAME.test(title) && path.endsWith('_test.go');
      // A benchmark measures, and `go test` does not run it.
      const muted = (title.startsWith('Benchmark') && node.field('body')) || undefined;
      return { isClosure: true, muted, opens: { kind: isTest ? 'test' : 'helper', title } };
    }
    case 'func_literal':
      return { isClosure: true };
    case 'call_expression':
      return readCall(node);
    case 'if_statement':
      return { guard: textOf(node.field('condition')) };
    case 'expression_case':
      return { guard: textOf(node.field('value')) };
    case 'return_statement':
      return { isExit: block.kind === 'test' && textOf(node) === 'return' };
    case 'comment':
      return readComment(textOf(node).trim());
    default:
      return undefined;
  }
};

function readComment(comment: string): Mark | undefined {
  // An example runs only if it states its output.
  if (/^\/\/ (Unordered o|O)utput:/.test(comment)) return { assertion: { code: 'Output', operands: [] } };
  const constraint = /^\/\/go:build (.*)/.exec(comment)?.[1];
  return constraint ? { skip: constraint === 'ignore' ? ALWAYS : constraint } : undefined;
}

function readCall(call: SyntaxNode): Mark | undefined {
  const callee = call.field('function');
  const isMethod = callee?.kind() === 'selector_expression';
  const receiver = isMethod ? textOf(callee.field('operand')) : '';
  const name = textOf(isMethod ? callee.field('field') : callee);
  const values = partsOf(call.field('arguments'));
  const [first] = values;
  if (name === 'Run' && values.length === 2 && /string_literal/.test(kindOf(first)) && receiver === 't')
    return { opens: { kind: 'test', title: textOf(first).slice(1, -1) } };
  if (TESTING.test(receiver) && /^Skip(f|Now)?$/.test(name)) return { skip: ALWAYS };
  // `c.Error(err)` is far more often a web framework's context than a test's.
  if (TESTING.test(receiver) && receiver !== 'c' && FAILURE.test(name))
    return { assertion: { code: textOf(call), operands: [] } };
  const isSuiteCheck = /^(s|suite)$/.test(receiver) && SUITE_CHECK.test(name) && values.length > 0;
  if ((LIBRARY.test(receiver) && name !== 'New') || isSuiteCheck) {
    const operands = name.startsWith('Fail') ? [] : values.map(textOf).filter((value) => !TESTING.test(value));
    return { assertion: { code: textOf(call), operands } };
  }
  // Whatever is handed the test can fail it.
  return { call: textOf(first) === 't' ? name : helperNameOf(receiver, name) };
}
