import { sha256 } from '../model/text.ts';

const NEIGHBOURS = 3;
const LINES_SEARCHED = 200;
const LONGEST_LINE = 300;

const COMMENT = /^\s*(\/\/|\/?\*|#|--|$)/;
const CONTROL =
  /^[\s)}\]]*(if|else|elif|elsif|unless|for|while|do|loop|switch|case|default|match|when|try|catch|except|finally|with|synchronized)\b|^\s*[)}\]]/;
const OPENS_BODY = /(\{|:|=>)\s*$|\b(function|def|fn|func|fun)\b/;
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

  /** Stands for the function that a line is in, whatever its parameters. Empty outside any. */
  ownerOf(position: number): string {
    const head = this.headAbove(position);
    return head === undefined ? '' : anchorOf(this.texts[head]?.split(/[({]/)[0] ?? '');
  }

  /** The tests above some lines, in their function, that mention a name which they use. */
  guardsOf(start: number, length: number): string[] {
    const used = new Set(
      this.texts
        .slice(start, start + length)
        .join('\n')
        .match(NAME),
    );
    const head = this.headAbove(start);
    if (head === undefined) return [];
    return this.hashes.slice(head + 1, start).filter((_, index) => {
      const text = this.texts[head + 1 + index] ?? '';
      return (
        !COMMENT.test(text) &&
        GUARD.test(text) &&
        text.match(NAME)?.some((name) => used.has(name) && !KEYWORDS.has(name))
      );
    });
  }

  private headAbove(position: number): number | undefined {
    let depth = Number.POSITIVE_INFINITY;
    for (let index = position; index >= Math.max(0, position - LINES_SEARCHED); index--) {
      const text = this.texts[index] ?? '';
      const indent = text.search(/\S/);
      if (COMMENT.test(text) || indent >= depth) continue;
      if (OPENS_BODY.test(text) && !CONTROL.test(text)) return index;
      // A closing bracket stands level with the line that opened it.
      depth = /^\s*[)}\]]/.test(text) ? indent + 1 : indent;
    }
    return undefined;
  }
}
