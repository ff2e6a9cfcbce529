import type { SourceTree } from '../../model/source-tree.ts';
import { type Outliner, remembering } from '../outlines.ts';
import type { Signature } from '../surface.ts';
import { declare, type Module } from './declaration.ts';
import { type Locate, Resolver } from './resolver.ts';
import { walkSurface } from './walk.ts';

/** A module that users can import, and the files that make it up. */
export interface Entry {
  key: string;
  name: string;
  paths: readonly string[];
}

const LARGEST_SOURCE = 2_000_000;

/** A language's reader, made fit for surveys: it reads no text twice, and takes a huge file for a broken one. */
export function moduleReader(read: Outliner<Module>): Outliner<Module> {
  return remembering(async (path, text) => {
    if (text.length <= LARGEST_SOURCE) return read(path, text.replaceAll('\r\n', '\n'));
    const face = declare({ path }, { kind: 'module' });
    return { face, importable: face, isBroken: true };
  });
}

/** Reads the modules of one version of a repository as they turn out to be needed. */
export class Survey {
  readonly #modules = new Map<string, Module>();
  readonly #tree: SourceTree;
  readonly #read: Outliner<Module>;

  constructor(tree: SourceTree, read: Outliner<Module>) {
    this.#tree = tree;
    this.#read = read;
  }

  /** `realm` keeps apart the keys of types that different packages use without exporting them. */
  async signatures(entries: readonly Entry[], locate: Locate, realm: string): Promise<Signature[]> {
    // A walk notes the files that it lacked and is repeated with them, so each level of re-exports costs one read.
    for (;;) {
      const lacking = new Set<string>();
      const moduleAt = (path: string): Module | undefined => {
        if (!this.#modules.has(path)) lacking.add(path);
        return this.#modules.get(path);
      };
      const roots = entries.map(({ key, name, paths }) => ({
        key,
        name,
        declarations: paths.flatMap((path) => moduleAt(path)?.face ?? []),
      }));
      const found = walkSurface(new Resolver(moduleAt, locate), roots, realm);
      if (lacking.size === 0) return withoutRepeats(found);
      await this.#load([...lacking]);
    }
  }

  /** A file that no walk has reached hides nothing public, however broken it is. */
  brokenAmong(paths: readonly string[]): string[] {
    return paths.filter((path) => this.#modules.get(path)?.isBroken);
  }

  async #load(paths: readonly string[]): Promise<void> {
    const texts = await this.#tree.read(paths);
    for (const path of paths) this.#modules.set(path, await this.#read(path, texts.get(path) ?? ''));
  }
}

/** Two branches or builds that declare the same thing are not overloads. */
function withoutRepeats(signatures: readonly Signature[]): Signature[] {
  const identityOf = ({ key, shape, parameters }: Signature): string => [key, shape, parameters].join('\0');
  return [...new Map(signatures.map((signature) => [identityOf(signature), signature])).values()];
}
