import { childOf, partsOf, textOf } from '../nodes.ts';
import type { SyntaxNode } from '../parse.ts';
import { ALWAYS, type Dialect, helperNameOf, type Mark, ON_ERROR, withoutLayout } from './outline.ts';

const TEST_ANNOTATION = /^@([\w.]+\.)?(Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate|Theory)\b/;
const SET_UP = /^@(Before(Each|All|Class|Method)?)\b/;

export const java: Dialect = (node, kind) => {
  switch (kind) {
    case 'class_declaration':
      return node.parent()?.kind() === 'block'
        ? undefined
        : { opens: { kind: 'suite', title: textOf(node.field('name')), skips: skipsOf(modifiersOf(node)) } };
    case 'method_declaration':
      return readMethod(node);
    case 'lambda_expression':
      return { isClosure: true };
    case 'method_invocation':
      return readCall(node);
    case 'assert_statement':
      return { assertion: { code: textOf(node), operands: [textOf(partsOf(node)[0])] } };
    case 'if_statement':
      return { guard: textOf(node.field('condition')) };
    case 'catch_clause':
      return { guard: ON_ERROR };
    case 'return_statement':
      return { isExit: textOf(node) === 'return;' };
    case 'try_statement':
      return { muted: (partsOf(node).some(swallowsFailure) && node.field('body')) || undefined };
    default:
      return undefined;
  }
};

function swallowsFailure(clause: SyntaxNode): boolean {
  const code = textOf(clause);
  return /^catch ?\((final )?(AssertionError|Throwable|Error)\b/.test(code) && !/throw |assert|fail|verify/.test(code);
}

function modifiersOf(declaration: SyntaxNode): string[] {
  const modifiers = childOf(declaration, 'modifiers');
  return modifiers?.children().map((modifier) => withoutLayout(textOf(modifier))) ?? [];
}

function skipsOf(modifiers: readonly string[]): string[] {
  return modifiers.flatMap((modifier) => {
    if (/^@([\w.]+\.)?(Disabled|Ignore)\b|^@Test\(.*enabled=false/.test(modifier)) return ALWAYS;
    return /^@([\w.]+\.)?(Disabled|Enabled)[A-Z]/.test(modifier) ? modifier.replace(/disabledReason=".*"/, '') : [];
  });
}

function readMethod(node: SyntaxNode): Mark {
  const modifiers = modifiersOf(node);
  const title = textOf(node.field('name'));
  if (modifiers.some((modifier) => SET_UP.test(modifier))) return { isClosure: true };
  // JUnit 3 finds its tests by name.
  const isByName = title.startsWith('test') && /TestCase$/.test(textOf(node.parent()?.parent()?.field('superclass')));
  if (!isByName && !modifiers.some((modifier) => TEST_ANNOTATION.test(modifier)))
    return { isClosure: true, opens: { kind: 'helper', title } };
  const assertions = modifiers.filter((modifier) => /^@Test\(.*expected/.test(modifier));
  const skips = [...skipsOf(modifiers), ...(modifiers.includes('private') ? [ALWAYS] : [])];
  return { isClosure: true, opens: { kind: 'test', title, assertions, skips } };
}

function argumentsOf(call: SyntaxNode | null): string[] {
  return call?.kind() === 'method_invocation' ? partsOf(call.field('arguments')).map(textOf) : [];
}

function readCall(call: SyntaxNode): Mark | undefined {
  const name = textOf(call.field('name'));
  const values = argumentsOf(call);
  const receiver = textOf(call.field('object'));
  if (/^assume[A-Z]/.test(name))
    return { skip: /^assume(Truefalse|Falsetrue)$/.test(name + values[0]) ? ALWAYS : `${name}(${values[0]})` };
  if (name === 'abort' && /^(Assumptions)?$/.test(receiver)) return { skip: ALWAYS };
  // Failing on an exception adds nothing: it fails the test without the `catch` too.
  if (name === 'fail' && call.parent()?.parent()?.parent()?.kind() === 'catch_clause') return undefined;
  const isExpectedException = name === 'expect' && /thrown|exception/i.test(receiver);
  if (name === 'fail' || isExpectedException) return { assertion: { code: textOf(call), operands: [] } };
  if (!/^(assert[A-Z]|verify)/.test(name)) return { call: helperNameOf(receiver, name) };
  // A fluent assertion gets its expected value in the next call, and checks nothing without one.
  const next = call.parent()?.kind() === 'method_invocation' ? call.parent() : null;
  if (name === 'assertThat' && values.length === 1 && !next) return undefined;
  return { assertion: { code: textOf(next ?? call), operands: [...values, ...argumentsOf(next)] }, call: name };
}
