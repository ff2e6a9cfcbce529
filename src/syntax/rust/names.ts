import { groupBy } from '../../model/group-by.ts';
import { unique } from '../../model/text.ts';
import type { Module, ModuleTree } from './modules.ts';
import type { Binding, Import, Item } from './outline.ts';

/** What a name stands for. A path that leads out of the crate, or to something a macro declares, stays a path. */
export type Target =
  | { kind: 'module'; module: Module; binding?: Binding }
  | { kind: 'item'; module: Module; binding: Item }
  | { kind: 'foreign' | 'unknown'; path: string[] };

interface Export {
  name: string;
  target: Target;
  /** The module whose declaration makes it public. */
  from: Module;
}

type Entry = { binding: Binding; target: Target } | { binding: Import; target?: undefined };

const LONGEST_CHAIN = 200;

/** Looks names up as the compiler does, as far as that can be done without expanding macros. */
export class Names {
  readonly #root: Module;
  readonly #importsFromRoot: boolean;
  readonly #declared: Set<string>;
  readonly #entries = new Map<Module, Map<string, Entry[]>>();
  readonly #imported = new Map<Import, Target[]>();
  readonly #following = new Set<Import>();

  constructor({ root, modules }: ModuleTree, importsFromRoot: boolean) {
    this.#root = root;
    this.#declared = new Set(modules.flatMap((module) => [...this.#entriesOf(module).keys()]));
    this.#importsFromRoot = importsFromRoot;
  }

  /** There are several targets where `cfg` picks one, or where a function and a module share a name. */
  resolve(module: Module, path: readonly string[], isImport = false): Target[] {
    const [first = '', ...rest] = path;
    // What the parser made of a broken `use` can have no name at all.
    if (path.length === 0) return [];
    if (first === '') return this.#importsFromRoot ? this.resolve(this.#root, rest) : [{ kind: 'foreign', path: rest }];
    const leadsOn = (target: Target): boolean =>
      rest.length === 0 || target.kind !== 'item' || target.binding.kind !== 'value';
    let targets = this.#step(module, first).filter(leadsOn);
    if (targets.length === 0 && isImport && this.#importsFromRoot) targets = this.#step(this.#root, first);
    if (targets.length === 0) targets = [{ kind: isImport || rest.length > 0 ? 'foreign' : 'unknown', path: [first] }];
    for (const segment of rest) {
      const next = targets.flatMap((target): Target[] => {
        if (target.kind === 'module') return this.#step(target.module, segment);
        return target.kind === 'foreign' ? [{ kind: 'foreign', path: [...target.path, segment] }] : [];
      });
      targets = next.length > 0 ? unique(next) : [{ kind: 'unknown', path: [segment] }];
    }
    return targets;
  }

  /** The names that users can reach in a module that they can reach. */
  exportsOf(module: Module): Export[] {
    const exports: Export[] = [];
    const sources = new Set([module]);
    const own = this.#entriesOf(module);
    for (const from of sources) {
      for (const entry of [...this.#entriesOf(from).values()].flat()) {
        const { name } = entry.binding;
        const isShadowed =
          from !== module && name !== '*' && own.get(name)?.some((other) => other.target?.kind === 'item');
        if (!isOffered(entry.binding) || isShadowed) continue;
        for (const target of this.#targetsOf(from, entry)) {
          if (name === '*' && target.kind === 'module') sources.add(target.module);
          else if (!('binding' in target) || !target.binding || isOffered(target.binding))
            exports.push({ name, target, from });
        }
      }
    }
    return exports;
  }

  #step(module: Module, name: string): Target[] {
    if (name === 'crate') return [{ kind: 'module', module: this.#root }];
    if (name === 'self') return [{ kind: 'module', module }];
    if (name === 'super') return [{ kind: 'module', module: module.parent ?? module }];
    // Most names come from the prelude, and following every glob to learn that is slow.
    if (!this.#declared.has(name)) return [];
    const sources = new Set([module]);
    for (const source of sources) {
      const visible = (key: string): Target[] =>
        (this.#entriesOf(source).get(key) ?? [])
          .filter(({ binding }) => binding.visibility !== 'private' || isInside(module, source))
          .flatMap((entry) => this.#targetsOf(source, entry));
      const found = visible(name);
      if (found.length > 0) return found;
      for (const target of visible('*')) if (target.kind === 'module') sources.add(target.module);
    }
    return [];
  }

  #targetsOf(module: Module, { binding, target }: Entry): Target[] {
    if (target) return [target];
    const known = this.#imported.get(binding);
    if (known) return known;
    // An import may lead through its own name, as `pub use parse::parse` does.
    if (this.#following.has(binding) || this.#following.size > LONGEST_CHAIN) return [];
    this.#following.add(binding);
    const targets = this.resolve(module, binding.path, true);
    this.#following.delete(binding);
    this.#imported.set(binding, targets);
    return targets;
  }

  #entriesOf(module: Module): Map<string, Entry[]> {
    const known = this.#entries.get(module);
    if (known) return known;
    const { items, imports } = module.contents;
    const entries: Entry[] = [
      ...items
        .filter(({ kind }) => kind !== 'macro')
        .map((binding): Entry => ({ binding, target: { kind: 'item', module, binding } })),
      ...module.children.map((child): Entry => ({ binding: child.binding, target: { kind: 'module', ...child } })),
      ...imports.map((binding) => ({ binding })),
    ];
    const byName = groupBy(entries, ({ binding }) => binding.name);
    this.#entries.set(module, byName);
    return byName;
  }
}

export function isOffered({ visibility, isHidden }: Binding): boolean {
  return visibility === 'public' && !isHidden;
}

function isInside(module: Module, ancestor: Module): boolean {
  let current: Module | undefined = module;
  while (current && current !== ancestor) current = current.parent;
  return current !== undefined;
}
