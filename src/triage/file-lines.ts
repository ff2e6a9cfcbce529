import { sha256 } from '../model/text.ts';

const NEIGHBOURS = 3;
const LINES_SEARCHED = 200;
const LONGEST_LINE = 300;

const COMMENT = /^\s*(\/\/|\/?\*|#|--|$)/;
const CONTROL =
  /^[\s)}\]]*(async )?(if|else|elif|elsif|unless|for|foreach|while|do|loop|switch|case|default|match|when|try|catch|except|finally|with|return|await|new|throw)\b|^\s*synchronized\s*\(/;
const CLOSER = /^\s*[)}\]]/;
/** Each captures a function's name: after a keyword (with a Go receiver's type), in an assignment, or as a method. */
const HEADS = [
  /\b(?:function\*?|def|fn|fun|func) +(?:\([^)]*?(\w+)[^\w)]*\) *)?([\w$.]+)/,
  /([\w$]+)(?::[^=]+)? *[=:] *(?:async +)?(?:function\b|(?:\(.*\).*|[\w$]+ *)=>)/,
  /^\s*(?:[\w<>[\],?@*&:]+ +)*(?!func(?:tion)?\b)([\w$]+) *(?:<.*>)?\((?!.*(?:=>|->|\bfunction\b|\bfunc\b)).*\{\s*$/,
  /^\s*(?:[\w<>[\],?@*&:]+ +)+([\w$]+)\((?:.*[,)])?\s*$/,
];
const GUARD =
  /\b(if|elif|elsif|unless|guard|while|assert\w*|require\w*|ensure\w*|validate\w*|check\w*|sanitize\w*|escape\w*)\b|\?\?|\|\|/i;
const NAME = /[\p{L}_$][\p{L}\p{N}_$]*/gu;
const KEYWORDS = new Set(
  'if return const let var throw new this self null nil None true false await not and or in'.split(' '),
);

export function anchorOf(lineText: string): string {
  return sha256(lineText.trim()).slice(0, 16);
}

/** A file's lines, each hashed once. Positions count from 0. Its structure is told by indentation, in any language. */
export class FileLines {
  readonly texts: string[];
  readonly hashes: string[];

  constructor(text: string) {
    const lines = text.replace(/\n$/, '').split('\n');
    this.hashes = lines.map(anchorOf);
    this.texts = lines.map((line) => line.slice(0, LONGEST_LINE));
  }

  hashOf(start: number, length: number): string {
    return anchorOf(this.hashes.slice(start, start + length).join());
  }

  neighboursOf(start: number, length: number): string[] {
    const end = start + length;
    return [...this.hashes.slice(Math.max(0, start - NEIGHBOURS), start), ...this.hashes.slice(end, end + NEIGHBOURS)];
  }

  /** Stands for the function that a line is in, whatever its parameters and modifiers. */
  ownerOf(position: number): string {
    return anchorOf(this.headAbove(position).name);
  }

  /** The tests above some lines, in their function, that mention a name which they use. */
  guardsOf(start: number, length: number): string[] {
    const used = new Set(
      this.texts
        .slice(start, start + length)
        .join('\n')
        .match(NAME),
    );
    const head = this.headAbove(start).position;
    return this.hashes.slice(head + 1, start).filter((_, index) => {
      const text = this.texts[head + 1 + index] ?? '';
      return (
        !COMMENT.test(text) &&
        GUARD.test(text) &&
        text.match(NAME)?.some((name) => used.has(name) && !KEYWORDS.has(name))
      );
    });
  }

  /** The nearest named function around a line. Failing that, the outermost block, such as a class or a route. */
  private headAbove(position: number): { position: number; name: string } {
    let outermost = { position, name: '' };
    let depth = Number.POSITIVE_INFINITY;
    for (let index = position; index >= Math.max(0, position - LINES_SEARCHED); index--) {
      const text = this.texts[index] ?? '';
      const indent = text.search(/\S/);
      if (COMMENT.test(text) || indent >= depth) continue;
      // A lone bracket stands level with the line that opened its block.
      const isBracket = CLOSER.test(text) || text.trim() === '{';
      depth = isBracket ? indent + 1 : indent;
      if (isBracket) continue;
      const isControl = CONTROL.test(text);
      const [, ...names] = (!isControl && HEADS.map((head) => head.exec(text)).find(Boolean)) || [];
      if (names.length > 0) return { position: index, name: names.join() };
      if (index < position && /[{:]\s*$|\bdo\b/.test(text))
        outermost = { position: index, name: isControl ? '' : (text.split(/[,{]/)[0] ?? '') };
    }
    return outermost;
  }
}
