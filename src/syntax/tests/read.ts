import { isTestPath } from '../../model/path-kinds.ts';
import { type Grammar, grammarOf, parseSource } from '../parse.ts';
import { isTestDataPath } from '../test-data.ts';
import { go } from './go.ts';
import { java } from './java.ts';
import { javascript } from './javascript.ts';
import { isReadByLines, outlineLines } from './lines.ts';
import type { Block, Dialect } from './outline.ts';
import { python } from './python.ts';
import { rust } from './rust.ts';
import { outlineTree } from './walk.ts';

const DIALECTS: Record<Grammar, Dialect> = {
  TypeScript: javascript,
  Tsx: javascript,
  JavaScript: javascript,
  python,
  go,
  rust,
  java,
};

/** The blocks of each test file, by path. */
export type Outlines = Map<string, Block[]>;

/** Rust keeps tests in its source files. */
export function mayHoldTests(path: string): boolean {
  if (isTestDataPath(path)) return false;
  return grammarOf(path) === 'rust' || (isTestPath(path) && (grammarOf(path) !== undefined || isReadByLines(path)));
}

export async function readOutlines(texts: ReadonlyMap<string, string>): Promise<Outlines> {
  const outlines: Outlines = new Map();
  for (const [path, text] of texts) {
    const grammar = grammarOf(path);
    if (!grammar) outlines.set(path, outlineLines(text, path));
    else if (isTestPath(path) || /#\[[\w:(]{0,40}test/.test(text))
      outlines.set(path, outlineTree(await parseSource(grammar, text), path, DIALECTS[grammar]));
  }
  return outlines;
}
