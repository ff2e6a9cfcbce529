import type { SyntaxNode } from '../parse.ts';

/** The condition of a skip that has none. */
export const ALWAYS = '';

/** The condition of whatever stands in an error handler. */
export const ON_ERROR = 'error';

/** A call that may be to a helper. */
export interface Call {
  name: string;
  /** What the call counts as if no helper has that name. */
  assertion?: string;
  /** The condition under which it is made. */
  condition?: string;
}

export interface Exclusion {
  /** The setting that lists it. */
  list: string;
  /** As written, without layout. */
  entry: string;
  condition: string;
}

/** A part of a test file, with what stands directly in it. */
export interface Block {
  kind: 'file' | 'suite' | 'test' | 'helper';
  title: string;
  parent?: Block;
  code: string;
  /** The code of each assertion that can fail, without layout. */
  assertions: string[];
  calls: Call[];
  /** The condition of each skip. */
  skips: string[];
  /** The test files that it tells the runner to pass over. */
  exclusions: Exclusion[];
  /** Marked as the only test to run. */
  isFocused: boolean;
  /** Announced as still to be written. */
  isPlanned: boolean;
}

type Opening = Pick<Block, 'kind' | 'title'> & Partial<Block>;

export function openBlock(opening: Opening): Block {
  return {
    code: '',
    assertions: [],
    calls: [],
    skips: [],
    exclusions: [],
    isFocused: false,
    isPlanned: false,
    ...opening,
  };
}

/** What a node means to a test. */
export interface Mark {
  opens?: Opening;
  assertion?: { code: string; operands: string[] };
  /** A call that may be to a helper. */
  call?: string;
  /** The condition of a skip. */
  skip?: string;
  /** Tells the runner to pass over some files. */
  excludes?: { list: string; entries: string[] };
  /** The condition of an `if`. */
  guard?: string;
  /** A function, whose `return` does not leave the test around it. */
  isClosure?: boolean;
  /** Ends the test without failing it. */
  isExit?: boolean;
  /** A child in which a failed assertion goes unnoticed. */
  muted?: SyntaxNode;
}

/** Reads one language. `block` is the innermost one around the node. */
export type Dialect = (node: SyntaxNode, kind: string, block: Block, path: string) => Mark | undefined;

export function withoutLayout(code: string): string {
  return code.replace(/[\s;,]/g, '').replace(/['`]/g, '"');
}

const ASSERTING_NAME = /^_?([aA]ssert|[eE]xpect|[vV]erify|[cC]heck)([A-Z_]|$)/;

/** Whether a function's name says that it asserts, for when its body is out of sight. */
export function soundsLikeAssertion(name: string): boolean {
  return ASSERTING_NAME.test(name);
}

/** The name by which a call may reach a helper. A method of the object under test reaches none. */
export function helperNameOf(receiver: string, name: string): string | undefined {
  const isOwn = /^(|self|Self|this|cls|s|suite|super)$/.test(receiver) || /helper|util|support|common/i.test(receiver);
  return isOwn || name.startsWith('assert') ? name : undefined;
}
