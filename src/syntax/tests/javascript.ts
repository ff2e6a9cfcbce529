import { kindOf, partsOf, textOf } from '../nodes.ts';
import type { SyntaxNode } from '../parse.ts';
import { ALWAYS, type Dialect, helperNameOf, type Mark, ON_ERROR, withoutLayout } from './outline.ts';

const FUNCTIONS = new Set(['arrow_function', 'function_expression', 'function', 'generator_function']);
const DECLARATIONS = new Set(['function_declaration', 'generator_function_declaration', 'method_definition']);
const TEST = /^[xf]?(it|test|specify)$/;
const SUITE = /^[xf]?(describe|context|suite)$/;
const MODIFIER =
  /^(skip|only|todo|fixme|fails?|failing|skipIf|runIf|if|each|for|concurrent|sequential|serial|parallel|describe|test)$/;
const SKIPPING = /^(skip|todo|fixme|fails?|failing)$/;
const CONTEXT = /^(t|tt|tap|ctx|context|this|test)$/;
const NO_ASSERTION =
  /^(pass|plan|end|log|comment|diagnostic|teardown|timeout|after|before|afterEach|beforeEach|mock|context|test|try)$/;
const IMPORTED_ASSERTION = /^(ok|(not)?(deep)?(strict)?equal|throws|rejects|doesNot(Throw|Reject|Match))$/i;
const EXIT = /^return\s*(done\(\)|t\.(end|pass)\(\)|Promise\.resolve\(\))?;?$/;
const LONGEST_CHAIN = 12;

export const javascript: Dialect = (node, kind, block) => {
  if (kind === 'call_expression') return readCall(node);
  if (kind === 'if_statement') return { guard: textOf(node.field('condition')) };
  if (kind === 'return_statement')
    return { isExit: EXIT.test(textOf(node)) || (block.kind === 'test' && !textOf(node).includes('(')) };
  if (kind === 'catch_clause') return { guard: ON_ERROR };
  if (kind === 'try_statement') return readTry(node);
  if (kind === 'member_expression' && textOf(node.field('property')) === 'should')
    return { assertion: { code: textOf(chainAround(node).at(-1)), operands: [textOf(node.field('object'))] } };
  if (!node.isNamed() || !(FUNCTIONS.has(kind) || DECLARATIONS.has(kind))) return undefined;
  const title = DECLARATIONS.has(kind) ? textOf(node.field('name')) : variableHolding(node);
  return { isClosure: true, opens: title ? { kind: 'helper', title } : undefined };
};

/** Looks through one call, for wrappers such as AVA's `test.macro(…)`. */
function variableHolding(closure: SyntaxNode): string {
  const parent = closure.parent();
  const holder = parent?.kind() === 'arguments' ? parent.parent()?.parent() : parent;
  return holder?.kind() === 'variable_declarator' ? textOf(holder.field('name')) : '';
}

function readTry(node: SyntaxNode): Mark {
  const handler = node.field('handler');
  const isSwallowed = handler && !/throw|assert|expect|should|fail|done|reject|exit|\bt\./.test(textOf(handler));
  return { muted: (isSwallowed && node.field('body')) || undefined };
}

/** `test.skipIf(slow)('a', run)` has the names `test` and `skipIf`, and `slow` as the latter's argument. */
function calleeOf(call: SyntaxNode): { names: string[]; condition: string } {
  const names: string[] = [];
  let condition = '';
  let part = call.field('function');
  for (let depth = 0; part && depth < LONGEST_CHAIN; depth += 1) {
    if (part.kind() === 'member_expression') {
      names.unshift(textOf(part.field('property')));
      part = part.field('object');
    } else if (part.kind() === 'subscript_expression') {
      names.unshift(textOf(part.field('index')).slice(1, -1));
      part = part.field('object');
    } else if (part.kind() === 'call_expression') {
      condition = textOf(part.field('arguments'));
      part = part.field('function');
    } else if (part.kind() === 'parenthesized_expression') {
      // As in `(isWindows ? test.skip : test)(…)`.
      const choice = /^\((.*)\?\s*(\w+)(\.skip)?\s*:\s*\w+(\.skip)?\s*\)$/s.exec(textOf(part));
      return choice ? { names: [choice[2] ?? '', 'skipIf'], condition: choice[1] ?? '' } : { names: [], condition };
    } else return { names: [textOf(part), ...names], condition };
  }
  return { names: [], condition };
}

/** A node and the member accesses and calls that go on from it, innermost first. */
function chainAround(node: SyntaxNode): SyntaxNode[] {
  const chain = [node];
  for (let outer = node.parent(); outer && chain.length < LONGEST_CHAIN; outer = outer.parent()) {
    if (!/^(member|call|subscript)_expression$/.test(kindOf(outer))) break;
    chain.push(outer);
  }
  return chain;
}

function argumentsOf(node: SyntaxNode): SyntaxNode[] {
  return node.kind() === 'call_expression' ? partsOf(node.field('arguments')) : [];
}

function readCall(call: SyntaxNode): Mark | undefined {
  const { names, condition } = calleeOf(call);
  const [root = '', second = ''] = names;
  const last = names.at(-1) ?? '';
  const values = argumentsOf(call);
  const declared = readDeclaration(call, names, condition, values);
  if (declared) return declared;

  const isDirect = call.field('function')?.kind() !== 'call_expression' && !condition;
  if (CONTEXT.test(root) && names.length === 2 && /^(skip|todo|fixme)$/.test(last))
    return { skip: values[0] && !isText(values[0]) ? textOf(values[0]) : ALWAYS };
  if (root === 'process' && last === 'exit') return { isExit: /^0?$/.test(textOf(values[0])) };
  if (isDirect && /^(chai\.)?(expect|expectTypeOf|should)(\.(soft|poll))?$/.test(names.join('.'))) {
    // Without a matcher, `expect(value)` checks nothing.
    const chain = chainAround(call);
    const operands = chain.flatMap(argumentsOf).map(textOf);
    return chain.length > 1 ? { assertion: { code: textOf(chain.at(-1)), operands } } : undefined;
  }
  if (root === 'expect') return undefined;
  // As in supertest's `request(app).get('/').expect(200)`.
  if (last === 'expect' || last === 'fail')
    return { assertion: { code: `${last}${textOf(call.field('arguments'))}`, operands: [] } };
  const isContextCheck = /^(t|tt|tap)$/.test(root) && second !== '' && !NO_ASSERTION.test(second);
  if (isDirect && (isContextCheck || names.includes('assert')))
    return { assertion: { code: textOf(call), operands: values.map(textOf) } };
  if (names.length === 1 && IMPORTED_ASSERTION.test(root))
    return { assertion: { code: textOf(call), operands: values.map(textOf) }, call: root };
  return { call: helperNameOf(names.slice(0, -1).join('.'), last) };
}

function isText(node: SyntaxNode): boolean {
  return /string/.test(kindOf(node));
}

function readDeclaration(call: SyntaxNode, names: string[], condition: string, values: SyntaxNode[]): Mark | undefined {
  const isSubtest = /^(t|tt|tap|Deno)$/.test(names[0] ?? '');
  const [root = '', ...modifiers] =
    isSubtest && values.length > 1 && names[1] === 'skip' ? ['test', 'skip'] : names.slice(isSubtest ? 1 : 0);
  const [first, ...rest] = values;
  if (!first || !(TEST.test(root) || SUITE.test(root)) || !modifiers.every((name) => MODIFIER.test(name)))
    return undefined;
  // The inner call of `test.each(rows)(…)` declares nothing, and nor does Playwright's `test.skip(when, why)`.
  if (call.parent()?.kind() === 'call_expression') return undefined;
  const isUntitled = FUNCTIONS.has(kindOf(first));
  const hasBody = isUntitled || rest.some((value) => !isText(value) && value.kind() !== 'object');
  if (!hasBody && !isText(first)) return undefined;

  const options = new Map(
    values
      .filter((value) => value.kind() === 'object')
      .slice(0, 1)
      .flatMap(optionsOf),
  );
  const skips = ['skip', 'todo'].flatMap((key) => {
    const value = options.get(key) ?? 'false';
    if (value === 'false') return [];
    return /^(true$|["'`])/.test(value) ? ALWAYS : withoutLayout(value);
  });
  if (root.startsWith('x') || !hasBody || modifiers.some((name) => SKIPPING.test(name))) skips.push(ALWAYS);
  const conditional = modifiers.find((name) => /if$/i.test(name));
  if (conditional)
    skips.push(`${conditional}${withoutLayout(condition)}`.replace(/^(skipIf\(true|(runIf|if)\(false)\)$/, ALWAYS));
  const title = isUntitled ? textOf(first.field('name')) : textOf(first);
  return {
    opens: {
      kind: SUITE.test(root) || modifiers.includes('describe') ? 'suite' : 'test',
      title: isText(first) ? title.slice(1, -1) : title,
      skips,
      // A function that is passed by name is the test's body.
      calls: rest.filter((value) => value.kind() === 'identifier').map((value) => ({ name: textOf(value) })),
      isFocused: root.startsWith('f') || modifiers.includes('only') || options.get('only') === 'true',
      isPlanned: !hasBody,
    },
  };
}

function optionsOf(object: SyntaxNode): [string, string][] {
  return partsOf(object).map((pair) =>
    pair.kind() === 'pair'
      ? [textOf(pair.field('key')).replace(/["']/g, ''), textOf(pair.field('value'))]
      : [textOf(pair), textOf(pair)],
  );
}
