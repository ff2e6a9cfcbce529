/** A rough reading of languages that have no grammar here: enough to tell code from comments and strings. */
export interface Token {
  kind: 'word' | 'string' | 'symbol' | 'newline';
  /** For a string, what stands between its quotes. */
  text: string;
}

type CommentStyle = 'hash' | 'slash';

const COMMENTS: Record<CommentStyle, [opener: string, closer: string][]> = {
  hash: [
    ['#', '\n'],
    ['=begin', '\n=end'],
  ],
  slash: [
    ['//', '\n'],
    ['/*', '*/'],
  ],
};

export function tokenize(text: string, style: CommentStyle): Token[] {
  const tokens: Token[] = [];
  const word = /[\w$@][\w$.]*/y;
  let at = 0;
  while (at < text.length) {
    const character = text.charAt(at);
    const [opener = '', closer] = COMMENTS[style].find(([start]) => text.startsWith(start, at)) ?? [];
    word.lastIndex = at;
    if (closer) {
      at = indexOrEnd(text, closer, at + opener.length) + (closer === '\n' ? 0 : closer.length);
    } else if (character === '"' || character === "'") {
      const quote = text.startsWith(character.repeat(3), at) ? character.repeat(3) : character;
      const end = endOfString(text, at + quote.length, quote);
      tokens.push({ kind: 'string', text: text.slice(at + quote.length, end) });
      at = text[end] === '\n' ? end : end + quote.length;
    } else if (word.test(text)) {
      tokens.push({ kind: 'word', text: text.slice(at, word.lastIndex) });
      at = word.lastIndex;
    } else {
      if (character === '\n') tokens.push({ kind: 'newline', text: character });
      else if (character.trim()) tokens.push({ kind: 'symbol', text: character });
      at += 1;
    }
  }
  return tokens;
}

function indexOrEnd(text: string, sought: string, from: number): number {
  const index = text.indexOf(sought, from);
  return index < 0 ? text.length : index;
}

/** An unclosed string ends with its line, so that one stray quote cannot hide the rest of a file. */
function endOfString(text: string, from: number, quote: string): number {
  if (quote.length > 1) return indexOrEnd(text, quote, from);
  let isInterpolating = false;
  for (let at = from; at < text.length; at += 1) {
    if (text[at] === '\n' || (text[at] === quote && !isInterpolating)) return at;
    if (text[at] === '\\') at += 1;
    else if (text[at] === '}') isInterpolating = false;
    else if (quote === '"' && text.startsWith('${', at)) isInterpolating = true;
  }
  return text.length;
}

export function isSymbol(token: Token | undefined, symbols: string): boolean {
  return token?.kind === 'symbol' && symbols.includes(token.text);
}

/** Splits at line ends and semicolons. A line that ends in a comma or an open bracket goes on. */
export function statementsOf(tokens: readonly Token[]): Token[][] {
  const statements: Token[][] = [];
  let current: Token[] = [];
  for (const token of [...tokens, { kind: 'symbol', text: ';' } as const]) {
    if (token.kind === 'newline' && isSymbol(current.at(-1), ',([\\')) continue;
    if (token.kind !== 'newline' && !isSymbol(token, ';')) current.push(token);
    else if (current.length > 0) {
      statements.push(current);
      current = [];
    }
  }
  return statements;
}

export function stringsOf(tokens: readonly Token[]): string[] {
  return tokens.flatMap(({ kind, text }) => (kind === 'string' ? text : []));
}
