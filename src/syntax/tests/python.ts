import { flatten, partsOf, textOf } from '../nodes.ts';
import type { SyntaxNode } from '../parse.ts';
import { ALWAYS, type Block, type Dialect, helperNameOf, type Mark, ON_ERROR, withoutLayout } from './outline.ts';

const COLLECTED_FILE = /(^|\/)(test[^/]*|[^/]*_tests?)\.py$/;
const SET_UP = /^(setUp(Class|Module)?|setup(_method|_class|_module|_function)?)$/;
const SKIP_MARKER = /^(?:\w+\.)*(skip|skipif|skipIf|skipUnless|xfail|expectedFailure)$/;
const SKIP_CALL = /^(pytest\.)?(skip|xfail|importorskip)$|(^|\.)(skipTest|SkipTest)$/;
const EXPECTED_FAILURE = /^(pytest\.)?(raises|warns|deprecated_call|fail)$|^self\.fail$|^AssertionError$/;
const EXCLUDING = /^(collect_ignore(?:_glob)?)(?:\.(?:append|extend|insert))?$/;
const LISTS = new Set([
  'argument_list',
  'list',
  'tuple',
  'expression_list',
  'parenthesized_expression',
  'binary_operator',
]);

export const python: Dialect = (node, kind, block, path) => {
  switch (kind) {
    case 'function_definition':
      return readFunction(node, block, path);
    case 'class_definition':
      return block.kind === 'file' || block.kind === 'suite' ? readClass(node) : undefined;
    case 'assert_statement':
      return { assertion: { code: textOf(node), operands: [textOf(partsOf(node)[0])] } };
    case 'call':
      return readExclusion(node, path) ?? readCall(node);
    case 'assignment':
      return readExclusion(node, path) ?? readAssignment(node);
    case 'augmented_assignment':
      return readExclusion(node, path);
    case 'if_statement':
      return { guard: textOf(node.field('condition')) };
    case 'except_clause':
      return { guard: ON_ERROR };
    case 'return_statement':
      return { isExit: textOf(node) === 'return' || (block.kind === 'test' && !textOf(node).includes('(')) };
    case 'try_statement':
      return { muted: (partsOf(node).some(swallowsFailure) && node.field('body')) || undefined };
    case 'with_statement': {
      const isSuppressed = /^with [\w.]*suppress\((Assertion|Exception|BaseException)/.test(textOf(node));
      return { muted: (isSuppressed && node.field('body')) || undefined };
    }
    default:
      return undefined;
  }
};

function swallowsFailure(clause: SyntaxNode): boolean {
  const code = textOf(clause);
  return /^except( (AssertionError|Exception|BaseException)\b|:)/.test(code) && !/raise|assert|fail/.test(code);
}

function decoratorsOf(definition: SyntaxNode): SyntaxNode[] {
  const parent = definition.parent();
  return parent?.kind() === 'decorated_definition' ? partsOf(parent).slice(0, -1) : [];
}

function skipsOf(definition: SyntaxNode): string[] {
  return decoratorsOf(definition).flatMap((decorator) => [
    ...markerSkip(partsOf(decorator)[0]),
    ...rowSkips(decorator),
  ]);
}

/** One row of `parametrize` is skipped by its `marks=`. */
function rowSkips(decorator: SyntaxNode): string[] {
  const rows = decorator.text().match(/\bmarks ?= ?[[(]?[\w.]{0,20}\b(skip|skipif|xfail)\b/g) ?? [];
  return rows.map((_, index) => `row ${index}`);
}

/** The condition of a marker such as `pytest.mark.skipif(WINDOWS, reason="…")`, in a list; empty for other markers. */
function markerSkip(marker: SyntaxNode | undefined): string[] {
  const isCall = marker?.kind() === 'call';
  const name = SKIP_MARKER.exec(textOf(isCall ? marker.field('function') : marker))?.[1];
  if (!name) return [];
  const values = isCall && name !== 'skip' ? partsOf(marker.field('arguments')).map(textOf) : [];
  const condition = values.find((value) => !/^(?!condition)\w+=(?!=)/.test(value)) ?? 'True';
  return [condition === 'True' ? ALWAYS : withoutLayout(condition)];
}

function readFunction(node: SyntaxNode, block: Block, path: string): Mark {
  const title = textOf(node.field('name'));
  const fixture = decoratorsOf(node)
    .map(textOf)
    .find((decorator) => /^@[\w.]*fixture\b/.test(decorator));
  // What these skip, they skip for every test around them.
  if (SET_UP.test(title) || fixture?.includes('autouse')) return { isClosure: true };
  const isCollected =
    COLLECTED_FILE.test(path) && (block.kind === 'file' || (block.kind === 'suite' && block.title !== ''));
  const kind = isCollected && title.startsWith('test') && !fixture ? 'test' : 'helper';
  return { isClosure: true, opens: { kind, title, skips: skipsOf(node) } };
}

/** A class that no runner collects has no title. */
function readClass(node: SyntaxNode): Mark {
  const name = textOf(node.field('name'));
  const isCollected = /^Test|(Tests?|Mixin|Base)$/.test(name) || node.field('superclasses') !== null;
  return { opens: { kind: 'suite', title: isCollected ? name : '', skips: skipsOf(node) } };
}

/** What an assignment or a call puts into one of pytest's lists of files not to collect. */
function readExclusion(node: SyntaxNode, path: string): Mark | undefined {
  if (!/(^|\/)conftest\.py$/.test(path)) return undefined;
  const list = EXCLUDING.exec(textOf(node.field('left') ?? node.field('function')))?.[1];
  const value = node.field('right') ?? node.field('arguments');
  if (!list || !value) return undefined;
  const entries = flatten([value], LISTS).filter((entry) => !entry.is('integer') && textOf(entry) !== list);
  return { excludes: { list, entries: entries.map(textOf) } };
}

function readAssignment(node: SyntaxNode): Mark | undefined {
  const [name, value] = [textOf(node.field('left')), node.field('right')];
  if (name === '__test__' && textOf(value) === 'False') return { skip: ALWAYS };
  if (name !== 'pytestmark' || !value) return undefined;
  return { skip: (value.kind() === 'list' ? partsOf(value) : [value]).flatMap(markerSkip)[0] };
}

function readCall(call: SyntaxNode): Mark | undefined {
  const callee = textOf(call.field('function'));
  const dot = callee.lastIndexOf('.');
  const [receiver, name] = [callee.slice(0, Math.max(dot, 0)), callee.slice(dot + 1)];
  const values = partsOf(call.field('arguments')).map(textOf);
  if (SKIP_CALL.test(callee) && call.parent()?.kind() !== 'decorator')
    return { skip: name === 'importorskip' ? `no ${values[0]}` : ALWAYS };
  if (/^(sys\.)?exit$/.test(callee)) return { isExit: /^0?$/.test(values.join()) };
  if (EXPECTED_FAILURE.test(callee) || /^assert_(not_|any_|has_)?(call|await)/.test(name))
    return { assertion: { code: textOf(call), operands: [] } };
  if (/^assert[A-Z]/.test(name) && receiver) return { assertion: { code: textOf(call), operands: values }, call: name };
  return { call: helperNameOf(receiver, name) };
}
