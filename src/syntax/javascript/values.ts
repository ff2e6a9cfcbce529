import { addMember, type Declaration, declare, type Reference, type Scope } from '../graph/declaration.ts';
import { childOf, dottedName, fieldOf, kindOf, partsOf, unquote } from '../nodes.ts';
import type { SyntaxNode } from '../parse.ts';
import { VALUE } from '../surface.ts';
import { isClass, readClass, readMemberType } from './classes.ts';
import { isMarkedInternal, propertyName } from './members.ts';
import { isFunction, readFunction, readTyped, typeShape } from './shapes.ts';

const TRANSPARENT = /^(parenthesized|satisfies|non_null|await)_expression$/;
// Other methods that take a function, such as `map`, do not return one like it.
const WRAPPING_METHOD = /^(memo(ize)?|forwardRef|debounce|throttle|once|deprecate|promisify|callbackify|curry|wrap)$/;
const DEEPEST_VALUE = 12;
// Below this, plain keys of an object are data rather than names that callers write.
const DEEPEST_DATA = 1;

/** What an expression offers to callers. Most are just values, since how a value is computed is a body. */
export function readValue(node: SyntaxNode | undefined, scope: Scope, depth = 0): Declaration {
  const value = declare(scope, { shape: VALUE });
  if (!node || depth > DEEPEST_VALUE) return value;
  if (isFunction(node)) return readFunction(node, scope);
  if (isClass(node)) return { ...readClass(node, scope), title: fieldOf(node, 'name')?.text() };
  const kind = kindOf(node);
  if (kind === 'object') return readObject(node, scope, depth);
  if (TRANSPARENT.test(kind) || kind === 'as_expression') return readCast(node, scope, depth);
  const reference = referenceTo(node, scope);
  if (reference) return { ...value, sameAs: [reference] };
  if (kind === 'call_expression') return readCall(node, scope, depth);
  value.sameAs = outcomesOf(node).map((field) => readValue(fieldOf(node, field), scope, depth + 1));
  const names = kind === 'new_expression' ? dottedName(fieldOf(node, 'constructor')) : undefined;
  return names ? { ...value, uses: [{ scope, names }] } : value;
}

/** The fields of a choice that it can evaluate to. */
function outcomesOf(node: SyntaxNode): string[] {
  if (kindOf(node) === 'ternary_expression') return ['consequence', 'alternative'];
  const operator = kindOf(fieldOf(node, 'operator'));
  if (operator === '&&') return ['right'];
  return operator === '||' || operator === '??' ? ['left', 'right'] : [];
}

/** A name, `require('x')`, or a property of either. */
export function referenceTo(node: SyntaxNode | undefined, scope: Scope): Reference | undefined {
  const names = dottedName(node);
  if (names) return { scope, names };
  if (!/^(call|member)_expression$/.test(kindOf(node))) return undefined;
  const required = /^require\(\s*(['"`])([^'"`]+)\1\s*\)([\w$.\s]*)$/.exec(node?.text() ?? '');
  return required ? { scope, module: required[2], names: required[3]?.match(/[\w$]+/g) ?? [] } : undefined;
}

function readCast(node: SyntaxNode, scope: Scope, depth: number): Declaration {
  let inner: SyntaxNode | undefined = node;
  while (TRANSPARENT.test(kindOf(inner)) || (kindOf(inner) === 'as_expression' && childOf(inner, 'const'))) {
    inner = partsOf(inner)[0];
  }
  return kindOf(inner) === 'as_expression' ? readTyped(partsOf(inner)[1], scope) : readValue(inner, scope, depth);
}

function readObject(node: SyntaxNode, scope: Scope, depth: number): Declaration {
  const object = declare(scope, { shape: VALUE });
  for (const part of partsOf(node)) {
    const kind = kindOf(part);
    if (kind === 'spread_element') {
      object.inherits.push(readValue(partsOf(part)[0], scope, depth + 1));
      continue;
    }
    const name = propertyName(fieldOf(part, 'key') ?? fieldOf(part, 'name') ?? part);
    if (name === undefined || name.startsWith('_') || isMarkedInternal(part)) continue;
    const member =
      kind === 'method_definition'
        ? readMemberType(part, scope)
        : readValue(fieldOf(part, 'value') ?? part, scope, depth + 1);
    const isData = member.shape === VALUE && member.members.size + member.sameAs.length === 0;
    if (!isData || depth <= DEEPEST_DATA) addMember(object, name, member);
  }
  return object;
}

function readCall(node: SyntaxNode, scope: Scope, depth: number): Declaration {
  const value = declare(scope, { shape: VALUE });
  const callee = dottedName(fieldOf(node, 'function')) ?? [];
  const inputs = partsOf(fieldOf(node, 'arguments'));
  if (/^Object\.(freeze|seal|assign)$/.test(callee.join('.'))) {
    return { ...value, sameAs: inputs.map((input) => readValue(input, scope, depth + 1)) };
  }
  const generics = typeShape(fieldOf(node, 'type_arguments'), scope, value);
  if (generics) value.shape = generics;
  const isMethod = kindOf(fieldOf(node, 'function')) === 'member_expression';
  if (isMethod && !WRAPPING_METHOD.test(unquote(fieldOf(fieldOf(node, 'function'), 'property')))) return value;
  const [first] = inputs;
  const reference = referenceTo(first, scope);
  if (reference) value.sameAs.push({ ...reference, isWrapped: true });
  else if (isFunction(first) || isClass(first) || kindOf(first) === 'call_expression') {
    value.sameAs.push(readValue(first, scope, depth + 1));
  }
  return value;
}
