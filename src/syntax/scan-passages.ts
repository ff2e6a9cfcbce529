import type { Dialect, Passage } from './non-code.ts';

/** How a comment or a string goes on, once its opener is read. */
interface Enclosure {
  kind: Passage['kind'];
  /** Finds the next escape, `close` or `substitute`. Without it the opener is the whole passage. */
  inside?: RegExp;
}

interface Syntax {
  openers: RegExp;
  /** Undefined when the opener turns out to be an operator. */
  enter(opener: string, before: string): Enclosure | undefined;
}

const MAX_NESTING = 100;

const compiled = new Map<string, RegExp>();

function until(kind: Passage['kind'], close: string, { skip = '(?!)', substitute = '(?!)' } = {}): Enclosure {
  const source = `${skip}|(?<close>${close})|(?<substitute>${substitute})`;
  // The names of here-documents are the only closers without bound.
  if (compiled.size > 200) compiled.clear();
  const inside = compiled.get(source) ?? new RegExp(source, 'g');
  compiled.set(source, inside);
  return { kind, inside };
}

const ESCAPE = String.raw`\\(?:\r\n|[^])`;
const LINE_END = String.raw`(?=\n)`;
const TEXT: Enclosure = { kind: 'text' };
const LINE_COMMENT = until('comment', LINE_END);
const BLOCK_COMMENT = until('comment', String.raw`\*/`);

/** An unclosed string ends with its line, so that one stray quote cannot hide the rest of a file. */
function quoted(quote: string): Enclosure {
  return until('text', quote.length > 1 ? quote : `${quote}|${LINE_END}`, { skip: ESCAPE });
}

function slashComment(opener: string): Enclosure | undefined {
  if (opener === '//') return LINE_COMMENT;
  return opener === '/*' ? BLOCK_COMMENT : undefined;
}

const EXPECTS_VALUE =
  /(?:^|[(,=:[!&|?{;+*%~^-]|=>|\b(?:return|typeof|case|of|in|if|unless|when|and|or|not|void|yield|await))$/;
const PATTERN = until('text', `/|${LINE_END}`, { skip: String.raw`\\.|\[(?:\\.|[^\]\\\n]){0,200}\]` });
const TEMPLATE = until('text', '`', { skip: ESCAPE, substitute: String.raw`\$\{` });
const RUBY_CLOSERS: Record<string, string> = { '(': ')', '[': ']', '{': '}', '<': '>' };

function enterRuby(opener: string, before: string): Enclosure | undefined {
  const substitute = '#\\{';
  if (opener === '#') return LINE_COMMENT;
  if (opener === '=begin') return until('comment', '\\n=end');
  if (opener === '__END__') return until('text', '(?!)');
  if (opener === '/') return EXPECTS_VALUE.test(before) ? PATTERN : undefined;
  if (opener === "'") return until('text', opener, { skip: ESCAPE });
  if (opener === '"' || opener === '`') return until('text', opener, { skip: ESCAPE, substitute });
  if (opener.startsWith('<<')) {
    const close = `\\n[ \\t]*${opener.replace(/\W/g, '')}(?=\\r?\\n|$)`;
    return until('text', close, opener.endsWith("'") ? {} : { substitute });
  }
  if (!opener.startsWith('%')) return TEXT;
  const open = opener.slice(-1);
  const close = RUBY_CLOSERS[open];
  const nested = close ? `|\\${open}[^\\${open}\\${close}]{0,500}\\${close}` : '';
  return until('text', `\\${close ?? open}`, { skip: ESCAPE + nested });
}

const SYNTAXES: Record<Dialect, Syntax> = {
  javascript: {
    openers: /\/[/*]?|["'`{}]|^#!/g,
    enter(opener, before) {
      if (opener === '/') return EXPECTS_VALUE.test(before) && !/\+\+$|--$/.test(before) ? PATTERN : undefined;
      if (opener === '#!') return LINE_COMMENT;
      return slashComment(opener) ?? (opener === '`' ? TEMPLATE : quoted(opener));
    },
  },
  python: {
    openers: /[#{}]|(?:\b(?:r?[ft]|[ft]r))?(?:"""|'''|["'])/gi,
    enter(opener) {
      if (opener === '#') return LINE_COMMENT;
      const quote = opener.replace(/^\w+/, '');
      if (quote === opener) return quoted(quote);
      const close = quote.length > 1 ? quote : `${quote}|${LINE_END}`;
      return until('text', close, { skip: String.raw`\\(?:\r\n|[^{])|\{\{`, substitute: '\\{' });
    },
  },
  ruby: {
    openers:
      /[#"'`{}/]|^=begin|^__END__|\$["'`/]|(?<=[\s(])\?["'`#](?=[\s),])|<<[~-]?(["'`]?)[A-Z_]\w{0,60}\1|<<[~-](["']?)\w{1,60}\2|(?<![\w)\]])%[qQwWiIrx]?[([{<|!/]/gm,
    enter: enterRuby,
  },
  php: {
    openers: /\/[/*]|#(?!\[)|["']|\?>|<<<[ \t]?(["']?)\w{1,60}\1/g,
    enter(opener) {
      if (opener === '//' || opener === '#') return until('comment', `${LINE_END}|(?=\\?>)`);
      if (opener === '?>') return PAGE_AROUND_PHP;
      if (opener.startsWith('<<<')) return until('text', `\\n[ \\t]*${opener.replace(/\W/g, '')}\\b`);
      return slashComment(opener) ?? until('text', opener, { skip: ESCAPE });
    },
  },
  go: {
    openers: /\/[/*]|["'`]/g,
    enter: (opener) => slashComment(opener) ?? (opener === '`' ? until('text', '`') : quoted(opener)),
  },
  rust: {
    openers: /\/[/*]|\bb?r#{0,9}"|"|'\\?["']'/g,
    enter(opener) {
      if (opener.startsWith("'")) return TEXT;
      if (opener === '"') return until('text', opener, { skip: ESCAPE });
      return slashComment(opener) ?? until('text', `"${opener.replace(/[^#]/g, '')}`);
    },
  },
  java: { openers: /\/[/*]|"""|["']/g, enter: (opener) => slashComment(opener) ?? quoted(opener) },
};
const PAGE_AROUND_PHP = until('text', '<\\?(?:php|=)?');

/** The last few characters of code before a position, which tell a division from a pattern. */
function codeBefore(text: string, position: number, passages: readonly Passage[]): string {
  let end = position;
  for (let index = passages.length - 1; ; index--) {
    while (end > 0 && /\s/.test(text.charAt(end - 1))) end--;
    const last = passages[index];
    if (!last || last.end < end) return text.slice(Math.max(0, end - 8), end);
    if (last.kind === 'text') return text.charAt(end - 1) === '{' ? '{' : '"';
    end = last.start;
  }
}

/**
 * Finds comments and strings without a grammar, so it also reads code that does not parse. One pass.
 * With `isFragment`, the text is taken from the middle of a file.
 */
export function scanPassages(text: string, dialect: Dialect, { isFragment = false } = {}): Passage[] {
  const { openers, enter } = SYNTAXES[dialect];
  const passages: Passage[] = [];
  /** The strings whose substitutions are being read, each with the braces opened since. */
  const suspended: { enclosure: Enclosure; depth: number }[] = [];

  function read(enclosure: Enclosure, start: number, from: number): number {
    let end = from;
    const { inside, kind } = enclosure;
    if (inside) {
      inside.lastIndex = from;
      let match = inside.exec(text);
      while (match && (match.groups?.close ?? match.groups?.substitute) === undefined) match = inside.exec(text);
      end = match ? inside.lastIndex : text.length;
      if (match?.groups?.substitute !== undefined && suspended.length < MAX_NESTING)
        suspended.push({ enclosure, depth: 0 });
    }
    passages.push({ kind, start, end });
    return end;
  }

  let at = dialect === 'php' && !isFragment && text.includes('<?') ? read(PAGE_AROUND_PHP, 0, 0) : 0;
  while (at < text.length) {
    openers.lastIndex = at;
    const match = openers.exec(text);
    if (!match) break;
    const [opener] = match;
    const innermost = suspended.at(-1);
    at = openers.lastIndex;
    if (opener === '{' || opener === '}') {
      if (!innermost) continue;
      innermost.depth += opener === '{' ? 1 : -1;
      if (innermost.depth >= 0) continue;
      suspended.pop();
      at = read(innermost.enclosure, match.index, at);
    } else if (!(innermost && opener === '#' && dialect === 'python')) {
      // In `f"{n:#x}"` the sign is part of a format.
      const enclosure = enter(opener, opener === '/' ? codeBefore(text, match.index, passages) : '');
      if (enclosure) at = read(enclosure, match.index, at);
    }
  }
  return passages;
}
