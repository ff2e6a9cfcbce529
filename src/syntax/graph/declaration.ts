import type { Signature } from '../surface.ts';

/** What one statement says about a name. A name can have several: overloads, a type and a value, two branches. */
export interface Declaration {
  path: string;
  /** Absent when it only passes on something else, as an import does. */
  shape?: string;
  parameters?: Signature['parameters'];
  /** The name it was declared under, which can differ from the one users reach it by. */
  title?: string;
  /** `foreign` comes from outside the repository. `computed` is a type that works out another, as a function would. */
  kind?: 'module' | 'callable' | 'foreign' | 'computed';
  /** A simple constant's value as written. It is no part of the shape, but a default can stand for it. */
  constant?: string;
  /** A name that starts with `#` belongs to instances, where the language keeps those apart. */
  members: Map<string, Declaration[]>;
  sameAs: Link[];
  /** Where it gets further members: base classes, spreads and star imports. */
  inherits: Link[];
  /** The types that its shape mentions. */
  uses: Link[];
  /** It is offered only if it leads to something in the repository. */
  mustBeLocal?: boolean;
  overlooked?: Signature['overlooked'];
}

/** A dotted name, to be looked up in a module if one is named, and otherwise in the scope. */
export interface Reference {
  scope: Scope;
  names: readonly string[];
  module?: string;
  /** It was passed to a wrapper, so it counts only if it turns out to be a function or a class. */
  isWrapped?: boolean;
}

export type Link = Declaration | Reference;

export interface Scope {
  path: string;
  /** Holds the names as its members. */
  locals: Declaration;
  parent?: Scope;
}

/** One file, reduced to plain data. */
export interface Module {
  /** What it offers to users. */
  face: Declaration;
  /** What another file can import by name. */
  importable: Declaration;
  /** Syntax errors hide some of its declarations. */
  isBroken: boolean;
}

export function declare({ path }: { path: string }, parts: Partial<Declaration> = {}): Declaration {
  return { path, members: new Map(), sameAs: [], inherits: [], uses: [], ...parts };
}

export function openScope(path: string, parent?: Scope): Scope {
  return { path, locals: declare({ path }), parent };
}

export function addMember(holder: Pick<Declaration, 'members'>, name: string, member: Declaration): void {
  const known = holder.members.get(name);
  if (known) known.push(member);
  else holder.members.set(name, [member]);
}
