import { isUtf8 } from 'node:buffer';
import { type Encoding, encodingOf } from '../model/encoding.ts';
import type { Entry } from './plan-outline.ts';

interface Edit {
  offset: number;
  removed: string;
  added: string;
}

const WAITING_MARK = /^[⬜☐🔲⏳🚧🔄]\ufe0f? /u;

/** Marks an entry as done, and ticks the boxes under it. `text` is the decoded content. */
export function markDone(content: Buffer, text: string, entry: Entry): Buffer {
  const encoding = encodingOf(content);
  const edits = boxEdits(entry);
  if (!entry.box) {
    const removed = WAITING_MARK.exec(text.slice(entry.offset))?.[0] ?? '';
    // A file in a legacy encoding has no way to spell the emoji.
    const mark = encoding !== 'utf-8' || isUtf8(content) ? '✅' : '(done)';
    const gap = text[entry.offset - 1] === '#' ? ' ' : '';
    edits.unshift({ offset: entry.offset, removed, added: `${gap}${mark} ` });
  }
  return applyEdits(content, text, edits, encoding);
}

function boxEdits({ box, offset, children }: Entry): Edit[] {
  const own = box && !box.isTicked ? [{ offset: offset + box.at, removed: box.inside, added: 'x' }] : [];
  return [...own, ...children.flatMap(boxEdits)];
}

/** Decoding loses bytes that are not UTF-8, so the edits are made in the content and not in the text. */
function applyEdits(content: Buffer, text: string, edits: readonly Edit[], encoding: Encoding): Buffer {
  const bom = encode('\uFEFF', encoding);
  const parts: Buffer[] = [];
  let copied = 0;
  let byte = content.subarray(0, bom.length).equals(bom) ? bom.length : 0;
  let passed = 0;
  for (const { offset, removed, added } of edits) {
    byte = encoding === 'utf-8' ? byteAfter(content, byte, text.slice(passed, offset)) : bom.length + offset * 2;
    passed = offset;
    parts.push(content.subarray(copied, byte), encode(added, encoding));
    copied = byte + encode(removed, encoding).length;
  }
  return Buffer.concat([...parts, content.subarray(copied)]);
}

/** A replacement character stands for an unknown number of bytes. The next ASCII character shows the place again. */
function byteAfter(content: Buffer, start: number, text: string): number {
  let byte = start;
  for (const character of text) {
    if (character < '\x80') byte = content.indexOf(character.charCodeAt(0), byte) + 1;
    else if (character !== '\uFFFD') byte += Buffer.byteLength(character);
  }
  return byte;
}

function encode(text: string, encoding: Encoding): Buffer {
  if (encoding === 'utf-8') return Buffer.from(text);
  const littleEndian = Buffer.from(text, 'utf16le');
  return encoding === 'utf-16le' ? littleEndian : littleEndian.swap16();
}
