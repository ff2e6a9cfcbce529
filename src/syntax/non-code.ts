import { grammarOf } from './parse.ts';

/** A stretch of a file that is not code. A substitution within a string is code, and splits the string in two. */
export interface Passage {
  kind: 'comment' | 'text';
  start: number;
  end: number;
}

export type Dialect = 'javascript' | 'python' | 'ruby' | 'php' | 'go' | 'rust' | 'java';

const DIALECTS: [RegExp, Dialect][] = [
  [/\.([cm]?[jt]sx?|vue|svelte|astro|html?)$/i, 'javascript'],
  [/\.py[iw]?$/, 'python'],
  [/\.(rb|rake|gemspec)$|(^|\/)(Rake|Gem)file$/, 'ruby'],
  [/\.(php|phtml)$/, 'php'],
  [/\.go$/, 'go'],
  [/\.rs$/, 'rust'],
  [/\.(java|kts?|scala|swift|cs|c|cc|cpp|h|hpp)$/, 'java'],
];
const INTERPRETERS: [RegExp, Dialect][] = [
  [/\b(node|deno|bun|tsx)\b/, 'javascript'],
  [/\bpython/, 'python'],
  [/\bruby\b/, 'ruby'],
  [/\bphp\b/, 'php'],
];

export function dialectOf(path: string, text: string): Dialect | undefined {
  const shebang = /\.\w+$/.test(path) ? '' : (/^#!.{0,200}/.exec(text)?.[0] ?? '');
  return (DIALECTS.find(([name]) => name.test(path)) ?? INTERPRETERS.find(([name]) => name.test(shebang)))?.[1];
}

export function isJavaScriptGrammar(path: string): boolean {
  return ['JavaScript', 'TypeScript', 'Tsx'].includes(grammarOf(path) ?? '');
}

/** The text with spaces for its comments and `~` for its strings' characters. Every position and line end holds. */
export function blankOut(text: string, passages: readonly Passage[]): string {
  const units = Buffer.from(text, 'utf16le');
  for (const { kind, start, end } of passages) {
    const filler = (kind === 'comment' ? ' ' : '~').charCodeAt(0);
    for (let at = start; at < Math.min(end, text.length); at++)
      if (text[at] !== '\n') units.writeUInt16LE(filler, 2 * at);
  }
  return units.toString('utf16le');
}

/** The passage that holds a position, of passages in source order. */
export function passageAt(passages: readonly Passage[], offset: number): Passage | undefined {
  let [low, high] = [0, passages.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((passages[middle]?.end ?? 0) <= offset) low = middle + 1;
    else high = middle;
  }
  const passage = passages[low];
  return passage && passage.start <= offset ? passage : undefined;
}
