import { nameOf, partsOf } from '../nodes.ts';
import { parseSource, type SyntaxNode } from '../parse.ts';
import { type Attributed, hidesItems, isHidden, itemsIn, type Visibility, visibilityOf } from './declarations.ts';
import {
  derivedBy,
  describeImplementation,
  describeItem,
  type Implementation,
  type Member,
  membersOf,
} from './items.ts';

/** Something that gives a name its meaning in a module. */
export interface Binding {
  name: string;
  visibility: Visibility;
  isHidden: boolean;
}

export interface Item extends Binding, Member {
  kind: 'type' | 'alias' | 'trait' | 'value' | 'macro';
  members: Member[];
}

/** The name of a glob is `*`. */
export interface Import extends Binding {
  path: string[];
}

export interface Submodule extends Binding {
  /** From `#[path]`. With `cfg_attr` there is one for each platform. */
  locations: string[];
  /** Undefined when it is in a file of its own. */
  inline: Contents | undefined;
}

export interface Contents {
  items: Item[];
  imports: Import[];
  submodules: Submodule[];
  implementations: Implementation[];
}

interface RustFile {
  contents: Contents;
  isUnparsed: boolean;
}

const KINDS: Record<string, Item['kind']> = {
  struct_item: 'type',
  enum_item: 'type',
  union_item: 'type',
  type_item: 'alias',
  trait_item: 'trait',
  function_item: 'value',
  function_signature_item: 'value',
  const_item: 'value',
  static_item: 'value',
};

function emptyContents(): Contents {
  return { items: [], imports: [], submodules: [], implementations: [] };
}

export async function outlineRust(_path: string, text: string): Promise<RustFile> {
  const file: RustFile = { contents: emptyContents(), isUnparsed: false };
  const root = await parseSource('rust', text);
  const pending = [{ list: root, contents: file.contents }];
  for (const { list, contents } of pending) {
    // What a macro takes need not be Rust, so errors in it say nothing about the file.
    const isBroken = (node: SyntaxNode): boolean => hidesItems(node) && node.getRoot().root().id() === root.id();
    file.isUnparsed ||= isBroken(list);
    for (const declaration of await itemsIn(list)) {
      const { node, attributes } = declaration;
      const body = node.field('body');
      if (node.kind() === 'mod_item') {
        const inline = body ? emptyContents() : undefined;
        contents.submodules.push({ ...bindingOf(declaration), locations: locationsIn(attributes), inline });
        if (body && inline) pending.push({ list: body, contents: inline });
      } else if (node.kind() === 'foreign_mod_item') {
        if (body) pending.push({ list: body, contents });
      } else {
        if (body?.kind() === 'declaration_list') file.isUnparsed ||= isBroken(body);
        await declare(declaration, contents);
      }
    }
  }
  return file;
}

function bindingOf({ node, attributes }: Attributed): Binding {
  return { name: nameOf(node), visibility: visibilityOf(node), isHidden: isHidden(attributes) };
}

function locationsIn(attributes: string[]): string[] {
  return attributes.flatMap((attribute) => /^(?:cfg_attr\(.*,)?path="([^"]*)"/.exec(attribute)?.[1] ?? []);
}

async function declare(declaration: Attributed, contents: Contents): Promise<void> {
  const { node, attributes } = declaration;
  const binding = bindingOf(declaration);
  const kind = KINDS[node.kind()];
  if (kind) {
    contents.items.push({ ...binding, ...describeItem(declaration), kind, members: await membersOf(node) });
    contents.implementations.push(...derivedBy(declaration));
  } else if (node.kind() === 'impl_item' && !binding.isHidden) {
    contents.implementations.push(await describeImplementation(node));
  } else if (node.kind() === 'use_declaration') {
    for (const entry of importsOf(node)) contents.imports.push({ ...binding, ...entry });
  } else if (node.kind() === 'extern_crate_declaration') {
    const path = [binding.name === 'self' ? 'crate' : binding.name];
    contents.imports.push({ ...binding, name: node.field('alias')?.text() ?? binding.name, path });
  } else if (node.kind() === 'macro_definition' && attributes.some((attribute) => /^macro_export\b/.test(attribute))) {
    contents.items.push({ ...binding, visibility: 'public', kind: 'macro', shape: ['macro'], members: [] });
  }
}

function importsOf(declaration: SyntaxNode): { name: string; path: string[] }[] {
  const imports: { name: string; path: string[] }[] = [];
  const segmentsOf = (node: SyntaxNode | null | undefined): string[] =>
    node?.text().replace(/\s/g, '').split('::') ?? [];
  const pending = [{ node: declaration.field('argument'), prefix: [] as string[] }];
  for (const { node, prefix } of pending) {
    if (!node) continue;
    if (node.kind() === 'use_list') {
      for (const entry of partsOf(node)) pending.push({ node: entry, prefix });
    } else if (node.kind() === 'scoped_use_list') {
      pending.push({ node: node.field('list'), prefix: [...prefix, ...segmentsOf(node.field('path'))] });
    } else {
      const written = [...prefix, ...segmentsOf(node.kind() === 'use_as_clause' ? node.field('path') : node)];
      const path = written.filter((segment, index) => segment !== '*' && (segment !== 'self' || index === 0));
      const name = node.kind() === 'use_wildcard' ? '*' : (node.field('alias')?.text() ?? path.at(-1) ?? '');
      imports.push({ name, path });
    }
  }
  return imports;
}
