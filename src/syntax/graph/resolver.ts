import { unique } from '../../model/text.ts';
import { VALUE } from '../surface.ts';
import { type Declaration, declare, type Link, type Module, type Reference } from './declaration.ts';

/** One reading of an import: the files that it names, and what to look up in them. */
export interface Target {
  paths: readonly string[];
  names: readonly string[];
}

/** The readings of an import, likeliest first. There are none when it leads out of the repository. */
export type Locate = (module: string, names: readonly string[], importer: string) => Target[];

export interface Member {
  declarations: Declaration[];
  /** The declared name of the base that it comes from. */
  origin?: string;
}

// Far beyond any real chain of re-exports, and well within the call stack.
const LONGEST_CHAIN = 200;

const MOST_ALIASES = 20;

/** Each name in a chain of aliases stands for all the rest, which makes a long chain cubic. Its end is always kept. */
function withoutFarAliases(declarations: readonly Declaration[]): Declaration[] {
  let room = MOST_ALIASES;
  return declarations.filter(({ sameAs }) => sameAs.length === 0 || room-- > 0);
}

/** Follows names through scopes, imports and inheritance. */
export class Resolver {
  readonly #resolved = new Map<Link, Declaration[]>();
  readonly #tables = new Map<Declaration, Map<string, Member>>();
  readonly #moduleAt: (path: string) => Module | undefined;
  readonly #locate: Locate;
  #depth = 0;

  constructor(moduleAt: (path: string) => Module | undefined, locate: Locate) {
    this.#moduleAt = moduleAt;
    this.#locate = locate;
  }

  /** Every declaration that the links stand for. */
  resolve(links: readonly Link[]): Declaration[] {
    return unique(links.flatMap((link) => this.#resolveOne(link)));
  }

  /** Own and inherited members. The nearest declaration wins, unless it only gives the member a new value. */
  membersOf(holder: Declaration): Map<string, Member> {
    const known = this.#tables.get(holder);
    if (known) return known;
    const table = new Map<string, Member>();
    const lineage = new Set([holder]);
    for (const ancestor of lineage) {
      const isInherited = ancestor !== holder;
      for (const [name, declarations] of ancestor.members) {
        if (isInherited && holder.kind === 'module' && name === 'default') continue;
        const nearer = table.get(name)?.declarations ?? [];
        if (nearer.some(({ shape }) => shape !== VALUE)) continue;
        const origin = isInherited ? ancestor.title : undefined;
        table.set(name, { declarations: [...nearer, ...declarations], origin });
      }
      if (holder.kind === 'module' && ancestor.kind === 'foreign') {
        table.set(`* ${ancestor.shape}`, { declarations: [ancestor] });
      }
      for (const base of this.resolve(ancestor.inherits)) lineage.add(base);
    }
    this.#tables.set(holder, table);
    return table;
  }

  #resolveOne(link: Link): Declaration[] {
    const known = this.#resolved.get(link);
    if (known || this.#depth > LONGEST_CHAIN) return known ?? [];
    // A cycle finds this empty answer, and so ends.
    this.#resolved.set(link, []);
    this.#depth += 1;
    const found = 'scope' in link ? this.#follow(link) : withoutFarAliases([link, ...this.resolve(link.sameAs)]);
    this.#depth -= 1;
    this.#resolved.set(link, found);
    return found;
  }

  #follow(reference: Reference): Declaration[] {
    const { module, isWrapped } = reference;
    const found = module === undefined ? this.#findInScope(reference) : this.#findInModule(module, reference);
    return isWrapped ? found.filter(({ kind }) => kind === 'callable') : found;
  }

  #findInScope({ scope, names }: Reference): Declaration[] {
    for (let around: typeof scope | undefined = scope; around; around = around.parent) {
      const first = this.#descend([around.locals], names.slice(0, 1));
      if (first.length > 0) return this.#descend(first, names.slice(1));
    }
    return [];
  }

  #findInModule(module: string, { scope, names }: Reference): Declaration[] {
    const targets = this.#locate(module, names, scope.path);
    if (targets.length === 0) return [declare(scope, { kind: 'foreign', shape: ['from', module, ...names].join(' ') })];
    for (const target of targets) {
      const side = target.names.length > 0 ? 'importable' : 'face';
      const modules = target.paths.flatMap((path) => this.#moduleAt(path)?.[side] ?? []);
      const found = this.#descend(this.resolve(modules), target.names);
      if (found.some(({ shape, kind }) => shape !== undefined || kind === 'module')) return found;
    }
    return [];
  }

  #descend(start: Declaration[], names: readonly string[]): Declaration[] {
    let found = start;
    for (const name of names) {
      found = this.resolve(
        found.flatMap((holder) => holder.members.get(name) ?? this.membersOf(holder).get(name)?.declarations ?? []),
      );
    }
    return found;
  }
}
