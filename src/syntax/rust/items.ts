import { childOf, nameOf, partsOf } from '../nodes.ts';
import type { SyntaxNode } from '../parse.ts';
import { shapeOf } from '../tokens.ts';
import { type Attributed, attributedIn, isHidden, isPublic, itemsIn } from './declarations.ts';
import { arityOf, boundsOf, MODULE_SCOPE, markPath, type Scope, spellType, withGenerics } from './types.ts';

export interface Member {
  name: string;
  /** Statements about it, in no order. */
  shape: string[];
  parameters?: string[];
}

export interface Implementation {
  /** With its arguments. Undefined for a type's own methods. */
  trait: string | undefined;
  type: string;
  bounds: string[];
  members: Member[];
}

/** Any item but a module, an import or an `impl`. */
export function describeItem({ node, attributes }: Attributed, outer: Scope = MODULE_SCOPE): Member {
  const scope = withGenerics(node, outer);
  const generics = [arityOf(node, scope), ...boundsOf(node, scope)];
  const layout = attributes.filter((attribute) => /^repr\((C|transparent|packed|[iu]\d+)\b/.test(attribute));
  const parameters = attributedIn(node.field('parameters')).map((each) => each.node.field('pattern')?.text() ?? '');
  return { name: nameOf(node), shape: [headOf(node, attributes, scope), ...generics, ...layout], parameters };
}

function headOf(node: SyntaxNode, attributes: string[], scope: Scope): string {
  const supertraits = partsOf(node.field('bounds')).map((bound) => spellType(bound, scope));
  switch (node.kind()) {
    case 'function_item':
    case 'function_signature_item':
      return spellFunction(node, scope);
    case 'const_item':
    case 'static_item': {
      // Here an elided lifetime is `'static`.
      const type = spellType(node.field('type'), scope).replaceAll("'static ", '');
      return `${node.kind()} ${childOf(node, 'mutable_specifier') ? 'mut ' : ''}${type}`;
    }
    case 'struct_item':
      return `struct ${constructionOf(node, attributes)}`;
    case 'enum_item':
      return attributes.includes('non_exhaustive') ? 'open enum' : 'enum';
    case 'trait_item':
      return `${childOf(node, 'unsafe') ? 'unsafe ' : ''}trait ${supertraits.sort().join(' + ')}`;
    default:
      return `${node.kind()} ${supertraits.sort().join(' + ')} = ${spellType(node.field('type'), scope)}`;
  }
}

function spellFunction(node: SyntaxNode, scope: Scope): string {
  const modifiers = childOf(node, 'function_modifiers');
  const parameters = attributedIn(node.field('parameters')).map(({ node: parameter }) => {
    const spelled = spellType(parameter, scope);
    // `mut self` only makes the binding mutable.
    return spelled === 'mut self' ? 'self' : spelled;
  });
  const result = spellType(node.field('return_type'), scope) || '( )';
  return `${modifiers ? shapeOf(modifiers) : ''} fn(${parameters.join(', ')}) -> ${result}`;
}

/** How users can build a struct. A first private field takes that away from them. */
function constructionOf(node: SyntaxNode, attributes: string[]): string {
  const isOpaque = attributes.includes('non_exhaustive') || fieldsOf(node).some((field) => !field.isPublic);
  return isOpaque ? 'opaque' : String(node.field('body')?.kind() ?? 'unit');
}

function fieldsOf(node: SyntaxNode): { name: string; type: SyntaxNode | null; isPublic: boolean }[] {
  const body = node.field('body');
  if (body?.kind() === 'ordered_field_declaration_list') {
    const parts = partsOf(body).filter((part) => part.kind() !== 'attribute_item');
    return parts
      .map((type, index) => ({ type, isPublic: parts[index - 1]?.text() === 'pub' }))
      .filter(({ type }) => type.kind() !== 'visibility_modifier')
      .map((field, position) => ({ ...field, name: String(position) }));
  }
  return attributedIn(body).map((field) => ({
    name: nameOf(field.node),
    type: field.node.field('type'),
    isPublic: isPublic(field),
  }));
}

/** The public fields, variants or trait items of a type. */
export async function membersOf(node: SyntaxNode): Promise<Member[]> {
  const scope = withGenerics(node, MODULE_SCOPE);
  switch (node.kind()) {
    case 'struct_item':
    case 'union_item':
      return fieldsOf(node).flatMap((field) =>
        field.isPublic ? { name: field.name, shape: [`field ${spellType(field.type, scope)}`] } : [],
      );
    case 'enum_item':
      return attributedIn(node.field('body')).flatMap((variant) =>
        isHidden(variant.attributes) ? [] : variantOf(variant, scope),
      );
    case 'trait_item':
      return (await itemsIn(node.field('body'))).flatMap((item) => traitItemOf(item, scope));
    default:
      return [];
  }
}

function variantOf({ node, attributes }: Attributed, scope: Scope): Member {
  const fields = fieldsOf(node).map(({ name, type }) => `${name}: ${spellType(type, scope)}`);
  return {
    name: nameOf(node),
    shape: ['variant', ...fields, ...attributes.filter((each) => each === 'non_exhaustive')],
  };
}

function traitItemOf(item: Attributed, scope: Scope): Member[] {
  const isProvided = Boolean(item.node.field('body') ?? item.node.field('value'));
  const { name, shape, parameters } = describeItem(item, scope);
  // Hidden or not, whoever implements the trait has to write a required item.
  if (!name || (isProvided && isHidden(item.attributes))) return [];
  return [{ name, shape: [...shape, isProvided ? 'provided' : 'required'], parameters }];
}

export async function describeImplementation(node: SyntaxNode): Promise<Implementation> {
  const generic = withGenerics(node, MODULE_SCOPE);
  const header: Scope = { ...generic, lifetimes: [] };
  const scope: Scope = { ...generic, self: spellType(node.field('type'), generic) };
  const type = spellType(node.field('type'), header);
  const trait = spellType(node.field('trait'), { ...header, self: type });
  // The trait fixes the rest of what implements it.
  const isTelling = (item: Attributed): boolean => (trait ? item.node.kind() === 'type_item' : isPublic(item));
  const items = (await itemsIn(node.field('body'))).filter(isTelling);
  return {
    trait: trait ? `${childOf(node, '!') ? '!' : ''}${trait}` : undefined,
    type,
    bounds: boundsOf(node, header),
    members: items.map((item) => describeItem(item, scope)),
  };
}

/** The implementations that `#[derive]` writes, so that writing one by hand instead is no change. */
export function derivedBy({ node, attributes }: Attributed): Implementation[] {
  const traits = attributes.flatMap(
    (attribute) => /^(?:cfg_attr\((?!test,).*,)?derive\(([^)]*)\)/.exec(attribute)?.[1]?.split(',') ?? [],
  );
  const scope: Scope = { ...withGenerics(node, MODULE_SCOPE), lifetimes: [] };
  const parameters = scope.parameters.map((_, position) => `$${position}`);
  const type = markPath(nameOf(node)) + (parameters.length > 0 ? ` < ${parameters.join(' , ')} >` : '');
  return traits
    .filter(Boolean)
    .map(markPath)
    .map((trait) => ({
      trait,
      type,
      bounds: [
        ...boundsOf(node, scope).filter((bound) => !/^\S+ = /.test(bound)),
        ...parameters.map((parameter) => `${parameter}: ${trait}`),
      ],
      members: [],
    }));
}
