import { isTestPath } from '../../model/path-kinds.ts';
import { kindOf, partsOf, textOf } from '../nodes.ts';
import type { SyntaxNode } from '../parse.ts';
import { ALWAYS, type Block, type Dialect, helperNameOf, type Mark, withoutLayout } from './outline.ts';

const TEST_ATTRIBUTE = /^#\[(\w+::)*(\w*test|test_case|quickcheck)[\](]/;
const ASSERTING_MACRO = /assert|^eq|^(panic|unreachable)$/;

export const rust: Dialect = (node, kind, block, path) => {
  switch (kind) {
    case 'function_item':
      return readFunction(node, block, path);
    case 'mod_item':
      return { opens: { kind: 'suite', title: textOf(node.field('name')), skips: skipsOf(attributesOf(node)) } };
    case 'inner_attribute_item':
      return { skip: skipsOf([withoutLayout(textOf(node)).replace('!', '')])[0] };
    case 'closure_expression':
      return { isClosure: true };
    case 'macro_invocation':
      return readMacro(node, block);
    case 'token_tree':
      return readNestedMacro(node);
    case 'call_expression':
      return readCall(node);
    case 'if_expression':
      return { guard: textOf(node.field('condition')) };
    case 'return_expression':
      return { isExit: /^return( Ok\(\(\)\))?$/.test(textOf(node)) };
    default:
      return undefined;
  }
};

function attributesOf(item: SyntaxNode): string[] {
  const attributes: string[] = [];
  for (let node = item.prev(); node && /^attribute_item$|comment/.test(kindOf(node)); node = node.prev())
    if (node.kind() === 'attribute_item') attributes.push(withoutLayout(textOf(node)));
  return attributes;
}

function skipsOf(attributes: readonly string[]): string[] {
  return attributes.flatMap((attribute) => {
    if (/^#\[(ignore\b|cfg\((any\(\)|false)\))/.test(attribute)) return ALWAYS;
    // It turns a failure into a pass. A new test may have it, so it is a condition and not `ALWAYS`.
    if (/^#\[(cfg_attr\(.*)?should_panic/.test(attribute)) return attribute.replace(/should_panic.*/, 'should_panic');
    const isConditional = /^#\[cfg\((?!test\))|^#\[cfg_attr\(.*ignore/.test(attribute);
    return isConditional ? attribute.replace(/ignore=.*/, 'ignore') : [];
  });
}

function readFunction(node: SyntaxNode, block: Block, path: string): Mark {
  const attributes = attributesOf(node);
  const title = textOf(node.field('name'));
  if (attributes.some((attribute) => TEST_ATTRIBUTE.test(attribute))) {
    const assertions = attributes.filter((attribute) => attribute.startsWith('#[should_panic'));
    return { isClosure: true, opens: { kind: 'test', title, assertions, skips: skipsOf(attributes) } };
  }
  // The assertions in the code under test are not the test's, so that code gets no name to be called by.
  const isTestCode = isTestPath(path) || /tests?\.rs$/.test(path) || /test/.test(block.title);
  return { isClosure: true, opens: { kind: 'helper', title: isTestCode ? title : '' } };
}

function readMacro(node: SyntaxNode, block: Block): Mark | undefined {
  const name = textOf(node.field('macro')).split('::').at(-1) ?? '';
  const tree = node.children().at(-1);
  // Projects declare tests with macros of their own, as in `parse_test!(empty, "")`.
  if ((block.kind === 'file' || block.kind === 'suite') && (/test/.test(name) || /test/.test(block.title))) {
    const [first] = partsOf(tree);
    const skips = skipsOf(
      attributesOf(node.parent()?.kind() === 'expression_statement' ? (node.parent() ?? node) : node),
    );
    return first?.kind() === 'identifier' ? { opens: { kind: 'test', title: textOf(first), skips } } : undefined;
  }
  return tree && readAssertion(name, tree);
}

/** The arguments of a macro are bare tokens, in which another macro is a name, a `!` and a bracket. */
function readNestedMacro(tree: SyntaxNode): Mark | undefined {
  const bang = tree.parent()?.kind() === 'token_tree' ? tree.prev() : null;
  return bang?.kind() === '!' ? readAssertion(textOf(bang.prev()), tree) : undefined;
}

function readAssertion(name: string, tree: SyntaxNode): Mark {
  if (!ASSERTING_MACRO.test(name)) return { call: helperNameOf('', name) };
  const operands = [''];
  for (const token of tree.children().slice(1, -1)) {
    if (token.kind() === ',') operands.push('');
    else operands.push(`${operands.pop()} ${textOf(token)}`.trim().slice(0, 2000));
  }
  const isFailure = /^(panic|unreachable)$/.test(name);
  return { assertion: { code: `${name}${textOf(tree)}`, operands: isFailure ? [] : operands.filter(Boolean) } };
}

function readCall(call: SyntaxNode): Mark {
  const parts = textOf(call.field('function')).split(/::|\./);
  const name = parts.pop() ?? '';
  if (/^(unwrap_err|expect_err)$/.test(name)) return { assertion: { code: textOf(call), operands: [] } };
  return { call: name === 'expect' ? undefined : helperNameOf(parts.join('.'), name) };
}
