import { childOf, hidesDeclarations, partsOf } from '../nodes.ts';
import { parseSource, type SyntaxNode } from '../parse.ts';
import { shapeOf } from '../tokens.ts';

/** A declaration with its attributes, each without spaces or brackets: `derive(Clone,Debug)`. */
export interface Attributed {
  node: SyntaxNode;
  attributes: string[];
}

/** Who can name an item: the crate's users, some of the crate, or its own module. */
export type Visibility = 'public' | 'crate' | 'private';

const TEST_ONLY = /^cfg\((test|all\((.*,)?test(,.*)?\))\)$/;
const DECLARES = /\b(pub|impl|mod|fn)\b/;
const DEEPEST_MACRO = 8;

/** The entries of a list of items, fields or variants, apart from those that only tests are built with. */
export function attributedIn(list: SyntaxNode | null | undefined): Attributed[] {
  const entries: Attributed[] = [];
  let attributes: string[] = [];
  for (const node of partsOf(list)) {
    if (node.kind() === 'inner_attribute_item') {
      if (TEST_ONLY.test(attributeOf(node))) return [];
    } else if (node.kind() === 'attribute_item') {
      attributes.push(attributeOf(node));
    } else {
      if (!attributes.some((attribute) => TEST_ONLY.test(attribute))) entries.push({ node, attributes });
      attributes = [];
    }
  }
  return entries;
}

function attributeOf(item: SyntaxNode): string {
  const attribute = childOf(item, 'attribute');
  return attribute ? shapeOf(attribute).replace(/("[^"]*")| /g, '$1') : '';
}

/** As for Rust's own semver tools, an item hidden from the docs is no API, unless it is hidden for being deprecated. */
export function isHidden(attributes: string[]): boolean {
  return attributes.includes('doc(hidden)') && !attributes.some((attribute) => /\bdeprecated\b/.test(attribute));
}

export function visibilityOf(node: SyntaxNode): Visibility {
  const modifier = childOf(node, 'visibility_modifier');
  if (!modifier) return 'private';
  return modifier.text() === 'pub' ? 'public' : 'crate';
}

export function isPublic({ node, attributes }: Attributed): boolean {
  return visibilityOf(node) === 'public' && !isHidden(attributes);
}

export function hidesItems(list: SyntaxNode): boolean {
  return hidesDeclarations(list, DECLARES);
}

/** A list's items, with those written inside macro calls such as `cfg_if!` and `pin_project!`. */
export async function itemsIn(list: SyntaxNode | null, depth = 0): Promise<Attributed[]> {
  const items: Attributed[] = [];
  for (const item of attributedIn(list)) {
    const call = item.node.kind() === 'expression_statement' ? partsOf(item.node)[0] : item.node;
    if (call?.kind() !== 'macro_invocation') items.push(item);
    else if (depth < DEEPEST_MACRO) {
      for (const source of sourcesIn(call)) {
        for (const inner of await itemsIn(await parseSource('rust', source), depth + 1)) items.push(inner);
      }
    }
  }
  return items;
}

/** A macro's input as Rust source. A few well-known macros take something close to it. */
function sourcesIn(call: SyntaxNode): string[] {
  const input = childOf(call, 'token_tree');
  const inside = (tree: SyntaxNode): string => tree.text().slice(1, -1);
  if (!input) return [];
  switch (call.field('macro')?.text().split('::').at(-1)) {
    case 'include':
      return [`#[path = ${inside(input)}] mod __included; pub use self::__included::*;`];
    case 'cfg_if':
    case 'cfg_select':
      return partsOf(input).flatMap((part) => (part.text().startsWith('{') ? inside(part) : []));
    case 'lazy_static':
      return [inside(input).replace(/\bstatic\s+ref\b/g, 'static')];
    case 'bitflags':
      return [
        inside(input)
          .replace(/\bstruct\s+(\w+)\s*:\s*(\w+)/g, 'struct $1($2); impl $1')
          .replace(/\bconst\s+(\w+)\s*=/g, 'pub const $1: Self ='),
      ];
    default:
      return /\b(pub|impl|mod|fn|use|macro_rules)\b/.test(input.text()) ? [inside(input)] : [];
  }
}
