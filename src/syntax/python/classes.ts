import { addMember, type Declaration, declare, type Scope } from '../graph/declaration.ts';
import { dottedName, fieldOf, kindOf, partsOf } from '../nodes.ts';
import type { SyntaxNode } from '../parse.ts';
import { VALUE } from '../surface.ts';
import { shapeOf } from '../tokens.ts';
import { annotationShape } from './annotations.ts';
import { readFunction, readTyped, type Statement } from './functions.ts';
import { readAssignment, statementsOf } from './statements.ts';

// Every object has these, or only the interpreter calls them, so defining one offers users nothing new.
const PLUMBING =
  /^__(repr|str|eq|ne|hash|del|dir|doc|module|slots|(attrs_)?post_init|[gs]etstate|reduce(_ex)?|(deep)?copy|[sd]e[tl]attr)__$/;
const RECORD_DECORATORS = ['dataclass', 'define', 'frozen', 'mutable', 's', 'attrs'];
// What an abstract class asks of its heirs shows in its abstract methods.
const NEUTRAL_BASE = /^(object|(abc\.)?ABC|metaclass\s*=\s*(abc\.)?ABCMeta)$/;
const DEEPEST_CLASS = 6;

function isOffered(name: string): boolean {
  return !name.startsWith('_') || (/^__\w+__$/.test(name) && !PLUMBING.test(name));
}

export function readClass(statement: Statement, scope: Scope, depth = 0): Declaration {
  const { node } = statement;
  const type = declare(scope, { kind: 'callable' });
  const bases = partsOf(fieldOf(node, 'superclasses')).filter((base) => !NEUTRAL_BASE.test(base.text()));
  for (const names of bases.map((base) => dottedName(kindOf(base) === 'subscript' ? fieldOf(base, 'value') : base))) {
    if (names) type.inherits.push({ scope, names });
  }
  // A private base shows only through the members that it passes on.
  const named = bases.filter((base) => !base.text().startsWith('_')).map((base) => annotationShape(base, scope, type));
  type.shape = `class${annotationShape(fieldOf(node, 'type_parameters'), scope, type)}(${named})`;

  const body = statementsOf(fieldOf(node, 'body'));
  for (const member of body) {
    const name = fieldOf(member.node, 'name')?.text() ?? '';
    const kind = kindOf(member.node);
    if (kind === 'assignment') readField(member.node, scope, type);
    else if (!isOffered(name)) continue;
    else if (kind === 'function_definition') readMethod(name, member, body, scope, type);
    else if (kind === 'class_definition' && depth < DEEPEST_CLASS) {
      addMember(type, name, readClass(member, scope, depth + 1));
    }
  }
  readInstanceAttributes(body, scope, type);
  readImpliedConstructor(statement, body, scope, type);
  return type;
}

function readField(node: SyntaxNode, scope: Scope, type: Declaration): void {
  const { targets, type: annotation, value } = readAssignment(node);
  const aliased = kindOf(value) === 'identifier' && !annotation ? type.members.get(value?.text() ?? '') : undefined;
  for (const target of targets) {
    if (kindOf(target) !== 'identifier' || !isOffered(target.text())) continue;
    const field = { ...readTyped(annotation, scope), sameAs: [...(aliased ?? [])] };
    // Callers store and compare an enum's values.
    if (value && /(Enum|Flag)\)$/.test(type.shape ?? '')) field.shape = `= ${shapeOf(value)}`;
    addMember(type, target.text(), field);
  }
}

function readMethod(name: string, method: Statement, body: Statement[], scope: Scope, type: Declaration): void {
  const { node, decorators } = method;
  if (decorators.has('setter') || decorators.has('deleter')) return;
  const isProperty = [...decorators.keys()].some((decorator) => /property$/i.test(decorator));
  const member = isProperty ? readTyped(fieldOf(node, 'return_type'), scope) : readFunction(method, scope, true);
  const isSetter = (other: Statement): boolean => other.decorators.get('setter')?.text() === `${name}.setter`;
  if (decorators.has('property') && !body.some(isSetter)) member.shape = `readonly ${member.shape}`;
  // The base class, which may be another package's, had the member already.
  if (decorators.has('override')) member.overlooked = ['adds', 'removes'];
  const isAsImplied = name === '__init__' && member.shape === ' def()' && type.inherits.length === 0;
  if (!isAsImplied) addMember(type, name, member);
}

/** Users read what `__init__` sets, so losing an attribute counts. A new one is most often the object's own state. */
function readInstanceAttributes(body: Statement[], scope: Scope, type: Declaration): void {
  const constructors = body.filter(({ node }) => fieldOf(node, 'name')?.text() === '__init__');
  for (const { node } of constructors.flatMap((method) => statementsOf(fieldOf(method.node, 'body')))) {
    if (kindOf(node) !== 'assignment') continue;
    for (const [holder, name, deeper] of readAssignment(node).targets.map((target) => dottedName(target) ?? [])) {
      if (holder !== 'self' || !name || deeper || !isOffered(name) || type.members.has(name)) continue;
      addMember(type, name, declare(scope, { shape: VALUE, overlooked: ['adds'] }));
    }
  }
}

/** The fields of a dataclass or a named tuple are also its parameters, in their order. */
function readImpliedConstructor(statement: Statement, body: Statement[], scope: Scope, type: Declaration): void {
  const decorator = RECORD_DECORATORS.map((name) => statement.decorators.get(name)).find(Boolean);
  const isRecord = decorator !== undefined || /\b(NamedTuple|BaseModel)\b/.test(type.shape ?? '');
  if (!isRecord || type.members.has('__init__')) return;
  const options = decorator ? (shapeOf(decorator).match(/\b(frozen|kw_only|order)\b(?! = False)/g) ?? []) : [];
  const fields = body.flatMap(({ node }) => {
    const [name, annotation, value] = ['left', 'type', 'right'].map((field) => fieldOf(node, field)?.text());
    if (kindOf(node) !== 'assignment' || !annotation || /ClassVar/.test(annotation)) return [];
    const isSpecified = /^[\w.]*\b([fF]ield|ib|attrib)\(/.test(value ?? '');
    if (isSpecified && /\binit\s*=\s*False/.test(value ?? '')) return [];
    const isOptional = isSpecified ? /\b(default|factory|default_factory)\s*=/.test(value ?? '') : value !== undefined;
    return `${name}${isOptional ? '=' : ''}`;
  });
  addMember(type, '__init__', declare(scope, { shape: `${options.sort()} fields(${fields})` }));
}
