import { isAscii, isUtf8 } from 'node:buffer';
import { diffArrays } from 'diff';

/** As much of a file as git itself looks at to call it binary. */
export const SNIFF_BYTES = 8000;

export function isBinary(content: Buffer): boolean {
  return content.subarray(0, SNIFF_BYTES).includes(0);
}

type LineEnd = '\n' | '\r\n';

/** Undefined when a file has no line end, mixes both kinds, or is binary. */
export function lineEndOf(content: Buffer): LineEnd | undefined {
  if (isBinary(content)) return undefined;
  const text = content.toString('latin1');
  const hasCrlf = text.includes('\r\n');
  if (hasCrlf === /(?<!\r)\n/.test(text)) return undefined;
  return hasCrlf ? '\r\n' : '\n';
}

export function withLineEnd(content: Buffer, lineEnd: LineEnd | undefined): Buffer {
  if (lineEnd === undefined || isBinary(content)) return content;
  return Buffer.from(content.toString('latin1').replace(/\r?\n/g, lineEnd), 'latin1');
}

const BOM = Buffer.from('\uFEFF');

/** Editing tools often rewrite a whole file's line ends, and drop its BOM. That is kept only when it is the whole point of the edit. */
export function keepLineEnds(before: Buffer, after: Buffer): Buffer {
  const hasBom = (content: Buffer): boolean => content.subarray(0, BOM.length).equals(BOM);
  const marked = hasBom(before) && !hasBom(after) && !isBinary(after) ? Buffer.concat([BOM, after]) : after;
  const lineEnd = lineEndOf(before);
  const restored = lineEnd ? withLineEnd(marked, lineEnd) : withMixedLineEnds(before, marked);
  return restored.equals(before) ? after : restored;
}

const MAX_EDITED_LINES = 2000;

/** Gives each line the end of the one that it was or replaces, if the tool has made all ends the same. */
function withMixedLineEnds(before: Buffer, after: Buffer): Buffer {
  if (isBinary(before) || !before.includes('\r\n') || !lineEndOf(after)) return after;
  const [old = [], edited = []] = [before, after].map((content) => content.toString('latin1').split(/(?<=\n)/));
  const bare = (lines: string[]): string[] => lines.map((line) => line.replace(/\r?\n$/, ''));
  const parts = diffArrays(bare(old), bare(edited), { maxEditLength: MAX_EDITED_LINES });
  if (!parts) return after;
  const ends: string[] = [];
  let next = 0;
  for (const { added, removed, count } of parts) {
    for (let line = 0; line < count; line++) {
      const source = old[added ? Math.max(0, next - 1) : next++] ?? '';
      if (!removed) ends.push(source.endsWith('\r\n') ? '\r\n' : '\n');
    }
  }
  return Buffer.from(edited.map((line, index) => line.replace(/\r?\n$/, ends[index] ?? '\n')).join(''), 'latin1');
}

const REPLACEMENT_CHARACTER = Buffer.from('\uFFFD');

/** True when a tool read a file that is not UTF-8 as if it were and wrote the damage back, or recoded it in passing. */
export function isEncodingDamaged(before: Buffer, after: Buffer): boolean {
  if (isUtf8(before)) return false;
  if (after.includes(REPLACEMENT_CHARACTER) && !before.includes(REPLACEMENT_CHARACTER)) return true;
  const asciiOf = (content: Buffer): string => content.toString('latin1').replace(/[\r\x80-\xff]/g, '');
  return isUtf8(after) && !isAscii(after) && asciiOf(before) !== asciiOf(after);
}
