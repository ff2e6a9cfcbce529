import { childOf, hidesDeclarations, nameOf, partsOf } from '../nodes.ts';
import { parseSource, type SyntaxNode } from '../parse.ts';
import { importsOf, namesOf, parameterNamesOf, type Scope, spellFunction, spellType } from './types.ts';

export interface Declaration {
  name: string;
  shape: string;
  parameters?: string[];
  path: string;
  /** For a field or a method: the name of its type. */
  owner?: string;
  isEmbedded?: boolean;
}

export interface GoFile {
  path: string;
  /** Undefined for a file that is in no build. */
  packageName: string | undefined;
  declarations: Declaration[];
  isUnparsed: boolean;
}

type Found = Omit<Declaration, 'path'>;

export function isExported(name: string): boolean {
  return /^\p{Lu}/u.test(name);
}

export async function outlineGo(path: string, text: string): Promise<GoFile> {
  // The grammar wants a line end after the last declaration.
  const file = await parseSource('go', `${text}\n`);
  const scope: Scope = { imports: importsOf(file), typeParameters: [] };
  const [packageName] = partsOf(childOf(file, 'package_clause'));
  const isIgnored = file.children().some((part) => part.is('comment') && IGNORED.test(part.text()));
  return {
    path,
    packageName: isIgnored ? undefined : packageName?.text(),
    declarations: partsOf(file)
      .flatMap((part) => declarationsOf(part, scope))
      .map((found) => ({ ...found, path })),
    isUnparsed: hidesDeclarations(file, /\b(package|func|type|var|const)\b/),
  };
}

const IGNORED = /^\/\/(go:| \+)build ignore\s*$/;

function declarationsOf(node: SyntaxNode, scope: Scope): Found[] {
  switch (node.kind()) {
    case 'function_declaration': {
      const inner = withTypeParameters(node, scope);
      return [
        {
          name: nameOf(node),
          shape: `${spellType(node.field('type_parameters'), inner)} ${spellFunction(node, inner)}`,
          parameters: parameterNamesOf(node),
        },
      ];
    }
    case 'method_declaration':
      return [methodOf(node, scope)];
    case 'type_declaration':
      return partsOf(node).flatMap((spec) => typeWithMembers(spec, withTypeParameters(spec, scope)));
    case 'const_declaration':
      return constantsOf(node, scope);
    case 'var_declaration':
      return partsOf(childOf(node, 'var_spec_list') ?? node).flatMap((spec) => variablesOf(spec, scope));
    default:
      return [];
  }
}

function withTypeParameters(declaration: SyntaxNode, scope: Scope): Scope {
  return { ...scope, typeParameters: partsOf(declaration.field('type_parameters')).flatMap(namesOf) };
}

function methodOf(method: SyntaxNode, scope: Scope): Found {
  const receiver = partsOf(method.field('receiver'))[0]?.field('type');
  const names = receiver?.findAll({ rule: { kind: 'type_identifier' } }) ?? [];
  const [owner = '', ...typeParameters] = names.map((name) => name.text());
  // A method on the pointer is not in the value's method set.
  const pointer = receiver?.is('pointer_type') ? '* ' : '';
  const shape = pointer + spellFunction(method, { ...scope, typeParameters });
  return { name: nameOf(method), owner, shape, parameters: parameterNamesOf(method) };
}

function typeWithMembers(spec: SyntaxNode, scope: Scope): Found[] {
  const name = nameOf(spec);
  const type = spec.field('type');
  const head = `type ${spellType(spec.field('type_parameters'), scope)} ${spec.is('type_alias') ? '=' : ''}`;
  const declare = (shape: string, members: Found[] = []): Found[] => [
    { name, shape: `${head} ${shape}`, parameters: parameterNamesOf(type) },
    ...members.map((member) => ({ ...member, owner: name })),
  ];
  if (type?.is('struct_type')) {
    const fields = partsOf(partsOf(type)[0]).flatMap((field) => fieldsOf(field, scope));
    return declare('struct', fields);
  }
  if (type?.kind() !== 'interface_type' || partsOf(type).length === 0) return declare(spellType(type, scope));

  const members: Found[] = [];
  const traits = new Set(['interface']);
  for (const element of partsOf(type)) {
    const [first, ...others] = partsOf(element);
    if (element.is('method_elem')) {
      members.push({
        name: nameOf(element),
        shape: spellFunction(element, scope),
        parameters: parameterNamesOf(element),
      });
      // No other package can implement an interface with an unexported method.
      if (!isExported(nameOf(element))) traits.add('sealed');
    } else if (first && others.length === 0 && embeddedNameOf(first) && !PREDECLARED.test(first.text())) {
      members.push({ name: embeddedNameOf(first), shape: spellType(first, scope), isEmbedded: true });
    } else {
      traits.add(
        partsOf(element)
          .map((term) => spellType(term, scope))
          .sort()
          .join(' | '),
      );
    }
  }
  return declare([...traits].sort().join(' ; '), members);
}

const PREDECLARED = /^(error|comparable|string|bool|byte|rune|uintptr|(u?int|float|complex)\d*)$/;

function fieldsOf(field: SyntaxNode, scope: Scope): Found[] {
  const type = field.field('type');
  const names = namesOf(field);
  if (!type) return [];
  if (names.length > 0) {
    const shape = `field ${spellType(type, scope)} ${wireNamesOf(field)}`;
    return names.map((name) => ({ name, shape, parameters: parameterNamesOf(type) }));
  }
  const pointer = childOf(field, '*') ? '* ' : '';
  // An embedded `error` has no exported name, but it gives the struct this method.
  if (type.text() === 'error') return [{ name: 'Error', shape: 'func ( ) ( string )' }];
  return [{ name: embeddedNameOf(type), shape: pointer + spellType(type, scope), isEmbedded: true }];
}

/** What a field is called in the formats that users read and write it in. Other tags only tune behaviour. */
function wireNamesOf(field: SyntaxNode): string {
  const names = field
    .field('tag')
    ?.text()
    .match(/\b(json|yaml|toml|xml|mapstructure):"[^",]+/g);
  return names?.sort().join(',') ?? '';
}

function embeddedNameOf(type: SyntaxNode): string {
  const named = type.kind() === 'generic_type' ? (type.field('type') ?? type) : type;
  return named.kind() === 'type_identifier' ? named.text() : nameOf(named);
}

function constantsOf(declaration: SyntaxNode, scope: Scope): Found[] {
  let type = '';
  return partsOf(declaration).flatMap((spec) => {
    // A constant without a value repeats the one before it, type included.
    if (spec.field('value')) type = spellType(spec.field('type'), scope);
    return namesOf(spec).map((name) => ({ name, shape: `const ${type}` }));
  });
}

function variablesOf(spec: SyntaxNode, scope: Scope): Found[] {
  const values = partsOf(spec.field('value'));
  return namesOf(spec).map((name, index) => ({
    name,
    shape: `var ${spellType(spec.field('type'), scope) || evidentTypeOf(name, values[index], scope)}`,
    parameters: parameterNamesOf(spec.field('type') ?? values[index]),
  }));
}

/** The type of a value that spells it out, or whose name does by convention. Any other would take a type checker. */
function evidentTypeOf(name: string, value: SyntaxNode | undefined, scope: Scope): string {
  if (value?.kind() === 'func_literal') return spellFunction(value, scope);
  const isAddress = value?.field('operator')?.text() === '&';
  const literal = isAddress ? value?.field('operand') : value;
  if (literal?.kind() !== 'composite_literal') return /^Err[A-Z]/.test(name) ? 'error' : '';
  return `${isAddress ? '* ' : ''}${spellType(literal.field('type'), scope)}`;
}
