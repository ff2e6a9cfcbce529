import { unique } from '../../model/text.ts';
import type { Signature } from '../surface.ts';
import type { Implementation, Member } from './items.ts';
import type { Module, ModuleTree } from './modules.ts';
import { isOffered, type Names, type Target } from './names.ts';
import type { Item } from './outline.ts';
import { expandResults, forReading, spellTargets } from './spelling.ts';
import { MARKED_PATH } from './types.ts';

type ItemTarget = Extract<Target, { kind: 'item' }>;

/** Gathers the signatures of everything that a library's users can get hold of. */
export class Reach {
  readonly #crate: string;
  readonly #names: Names;
  readonly #signatures: Signature[] = [];
  /** Each item that has been reached, with the paths that users know it by. */
  readonly #reached = new Map<Item, string[]>();
  readonly #mentioned = new Map<Item, ItemTarget>();
  readonly #types = new Map<Module, Map<string, Target[]>>();

  constructor(crate: string, names: Names) {
    this.#crate = crate;
    this.#names = names;
  }

  /** With `isEverythingOpen`, every module counts as public, and so does every type from another file. */
  signaturesOf({ root, modules }: ModuleTree, isEverythingOpen: boolean): Signature[] {
    this.#addExports(root, isEverythingOpen);
    this.#addMacros(modules);
    this.#addImplementations(modules, isEverythingOpen);
    return this.#signatures;
  }

  /** A module is entered once, by its shortest path, since re-exports can run in a circle. */
  #addExports(root: Module, isEverythingOpen: boolean): void {
    const paths = new Map([[root, '']]);
    for (const [module, parent] of paths) {
      for (const { name, target, from } of this.#names.exportsOf(module)) {
        const path = parent ? `${parent}::${name}` : name;
        if (target.kind === 'module' && !paths.has(target.module)) paths.set(target.module, path);
        if (target.kind === 'item' && name !== '*') this.#addItem(path, target, parent);
        else this.#add(path, from, target.kind === 'module' ? 'mod' : `use ${spellTargets([target])}`, parent);
      }
      for (const child of isEverythingOpen ? module.children : []) {
        if (!paths.has(child.module)) paths.set(child.module, `${parent && `${parent}::`}${child.binding.name}`);
      }
    }
  }

  /** `#[macro_export]` puts a macro at the crate's root, wherever it is written. */
  #addMacros(modules: Module[]): void {
    for (const module of modules) {
      const macros = module.contents.items.filter((item) => item.kind === 'macro' && isOffered(item));
      for (const { name } of macros) this.#add(`${name}!`, module, 'macro');
    }
  }

  /** A method can name a further type, which has methods of its own, so this repeats until nothing new turns up. */
  #addImplementations(modules: Module[], isEverythingOpen: boolean): void {
    let waiting = modules.flatMap((module) => module.contents.implementations.map((block) => ({ module, block })));
    for (let size = -1; size !== this.#signatures.length; ) {
      size = this.#signatures.length;
      // Users can hold a value of a type that they cannot name, and call its methods.
      for (const [item, target] of this.#mentioned) if (!this.#reached.has(item)) this.#addItem(item.name, target);
      waiting = waiting.filter(({ module, block }) => !this.#addImplementation(module, block, isEverythingOpen));
    }
  }

  #addItem(path: string, { module, binding }: ItemTarget, parent?: string): void {
    this.#reached.set(binding, [...(this.#reached.get(binding) ?? []), path]);
    this.#add(path, module, this.#spell(module, binding.shape), parent, binding.parameters);
    this.#addMembers(path, module, binding.members, []);
  }

  #addMembers(owner: string, module: Module, members: Member[], context: string[]): void {
    for (const { name, shape, parameters } of members) {
      this.#signatures.push({
        key: this.#keyOf(`${owner}::${name}`),
        name: `${owner.split('::').at(-1)}::${name}`,
        path: module.path,
        shape: this.#spell(module, [...shape, ...context]),
        parameters,
        owner: this.#keyOf(owner),
      });
    }
  }

  /** False while it names a type or a trait of this crate that has not been reached. */
  #addImplementation(module: Module, { trait, type, bounds, members }: Implementation, isOpen: boolean): boolean {
    const written = [...`${type} ${trait ?? ''}`.matchAll(MARKED_PATH)].map(([, path = '']) => path);
    const local = written.map((path) => this.#itemsAt(module, path)).filter((items) => items.length > 0);
    const known = local.map((items) => items.flatMap(({ binding }) => this.#reached.get(binding) ?? []));
    if (known.some((paths) => paths.length === 0)) return false;
    const owners = unique(known[0] ?? (isOpen ? written.slice(0, 1) : []));
    const heading = this.#spell(module, [trait ?? '']);
    // Users cannot call `drop`, so what it does is a body.
    if (heading === 'Drop') return true;
    for (const owner of owners) {
      if (trait) {
        const name = forReading(`impl ${heading} for ${this.#spell(module, [type])}`);
        const shape = this.#spell(module, [
          ...bounds,
          ...members.map((member) => `${member.name} ${member.shape.join(' ')}`),
        ]);
        this.#signatures.push({
          key: `${this.#keyOf(owner)} ${name}`,
          name,
          path: module.path,
          shape,
          owner: this.#keyOf(owner),
        });
      } else {
        this.#addMembers(owner, module, members, [`for ${type}`, ...bounds]);
      }
    }
    return true;
  }

  #add(name: string, { path }: Module, shape: string, owner?: string, parameters?: string[]): void {
    this.#signatures.push({
      key: this.#keyOf(name),
      name,
      path,
      shape,
      parameters,
      ...(owner && { owner: this.#keyOf(owner) }),
    });
  }

  #keyOf(name: string): string {
    return `${this.#crate}:${name}`;
  }

  #itemsAt(module: Module, path: string): ItemTarget[] {
    return this.#typesAt(module, path).filter((target) => target.kind === 'item');
  }

  #typesAt(module: Module, path: string): Target[] {
    const known = this.#types.get(module) ?? new Map<string, Target[]>();
    const types = known.get(path) ?? this.#names.resolve(module, path.split('::')).filter(isType);
    this.#types.set(module, known.set(path, types));
    return types;
  }

  /** Looks up the marked paths, and notes the crate's own types among them. */
  #spell(module: Module, statements: string[]): string {
    const spellPath = (_: string, path: string): string => {
      const targets = this.#typesAt(module, path);
      for (const target of targets) {
        if (target.kind === 'item' && isHoldable(target.binding)) this.#mentioned.set(target.binding, target);
      }
      return spellTargets(targets) || path;
    };
    return unique(statements.map((statement) => expandResults(statement.replace(MARKED_PATH, spellPath))))
      .sort()
      .join('; ');
  }
}

function isType(target: Target): boolean {
  return target.kind === 'item' ? target.binding.kind !== 'value' : target.kind !== 'module';
}

/** A trait that users cannot name is left out: that is how a crate seals one. */
function isHoldable(item: Item): boolean {
  return item.kind === 'alias' ? !item.isHidden : item.kind === 'type' && isOffered(item);
}
