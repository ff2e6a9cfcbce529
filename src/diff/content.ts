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

/** Editing tools often rewrite a whole file's line ends. That is kept only when it is the whole point of the edit. */
export function keepLineEnds(before: Buffer, after: Buffer): Buffer {
  const restored = withLineEnd(after, lineEndOf(before));
  return restored.equals(before) ? after : restored;
}

const REPLACEMENT_CHARACTER = Buffer.from('\uFFFD');

/** True when a tool read a file that is not UTF-8 as if it were, and wrote the damage back. */
export function isEncodingDamaged(before: Buffer, after: Buffer): boolean {
  const wasNotUtf8 = !Buffer.from(before.toString('utf8')).equals(before);
  return wasNotUtf8 && after.includes(REPLACEMENT_CHARACTER) && !before.includes(REPLACEMENT_CHARACTER);
}
