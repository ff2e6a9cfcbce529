import type { SourceTree } from '../model/source-tree.ts';

/** The shape of something of which only the name is known. It gives way to any other shape of the same name. */
export const VALUE = 'value';

/** One thing that a package's users can reach. */
export interface Signature {
  /** Its identity, as users reach it: the same after a move that they cannot see. */
  key: string;
  /** As a person would say it: `parse`, `Client.send`. */
  name: string;
  /** The file that declares it. */
  path: string;
  /** What callers rely on, without bodies, comments or layout. */
  shape: string;
  /** The names of a function's parameters, where the shape leaves them out. Empty for one that has no name. */
  parameters?: readonly string[];
  /** The key of the type that it is a member of. */
  owner?: string;
  /** Users have it even where it is not written out, as with an override. So only a new shape is a change. */
  isInherited?: boolean;
  /** Changes that say nothing about the API: a type that users cannot name comes and goes with what mentions it. */
  overlooked?: readonly ('adds' | 'removes' | 'changes')[];
}

export interface Surface {
  signatures: Signature[];
  /** Those of the files asked about that could not be parsed well enough to tell. */
  unparsed: string[];
}

export interface Language {
  /** Whether a change to this file can change the language's surface: source, or a manifest that names entry points. */
  owns(path: string): boolean;
  /**
   * Every public signature that a change to `paths` could affect, and possibly more. It is called with the same
   * `paths` for each version of the repository, and the results are compared by key.
   */
  surface(tree: SourceTree, paths: readonly string[]): Promise<Surface>;
}
