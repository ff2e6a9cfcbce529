import { eachLine } from '../model/lines.ts';
import { HUNK_HEADER } from './hunks.ts';

/** Room for a hunk's header, and for the mark on a line that is cut. */
const MARGIN_BYTES = 128;
const LONGEST_CHARACTER_BYTES = 3;
const GOES_ON = '\\ This line is cut here, and goes on in the next hunk.';

export interface Part {
  files: string[];
  diff: string;
}

/** A diff in parts of at most `limit` bytes, which together hold every line. A file is cut only if it fits no part. */
export function splitIntoParts(files: readonly { path: string; patch: string }[], limit: number): Part[] {
  const parts: Part[] = [];
  let room = 0;
  for (const { path, patch } of files) {
    // A file that became a symlink has two sets of headers.
    for (const piece of patch.split(/(?<=\n)(?=diff --git )/).flatMap((section) => cutToFit(section, limit))) {
      const bytes = Buffer.byteLength(piece);
      const open = bytes <= room ? parts.at(-1) : undefined;
      if (open) open.diff += piece;
      else parts.push({ files: [path], diff: piece });
      if (open && open.files.at(-1) !== path) open.files.push(path);
      room = (open ? room : limit) - bytes;
    }
  }
  return parts;
}

/** Each piece has the file's header, and hunk headers that give the true line numbers. */
function cutToFit(patch: string, limit: number): string[] {
  const bodyStart = patch.indexOf('\n@@ ') + 1;
  if (bodyStart === 0 || Buffer.byteLength(patch) <= limit) return [patch];
  const header = patch.slice(0, bodyStart);
  const room = Math.max(limit - Buffer.byteLength(header), 2 * MARGIN_BYTES);
  const pieces: string[] = [];
  let used = room;
  for (const hunk of smallHunks(patch.slice(bodyStart), room - MARGIN_BYTES)) {
    const bytes = Buffer.byteLength(hunk);
    const fits = used + bytes <= room;
    pieces.push(`${fits ? pieces.pop() : header}${hunk}`);
    used = (fits ? used : 0) + bytes;
  }
  return pieces;
}

function* smallHunks(body: string, room: number): Generator<string> {
  let hunk = { old: 0, new: 0, oldLines: 0, newLines: 0, text: '', bytes: 0 };
  /** Ends the hunk. The next starts at these lines, by default the ones that follow. */
  function* close(old = hunk.old + hunk.oldLines, now = hunk.new + hunk.newLines): Generator<string> {
    if (hunk.text) yield `@@ -${hunk.old},${hunk.oldLines} +${hunk.new},${hunk.newLines} @@\n${hunk.text}`;
    hunk = { old, new: now, oldLines: 0, newLines: 0, text: '', bytes: 0 };
  }
  for (const line of eachLine(body)) {
    const [, oldStart, newStart] = HUNK_HEADER.exec(line) ?? [];
    if (newStart !== undefined) {
      yield* close(Number(oldStart), Number(newStart));
      continue;
    }
    const sign = line.charAt(0);
    const cuts = cutLine(line, room);
    for (const [index, text] of cuts.entries()) {
      const bytes = Buffer.byteLength(text) + 1;
      if (sign !== '\\' && hunk.bytes + bytes > room) yield* close();
      const { old, new: now, oldLines, newLines } = hunk;
      hunk.text += `${text}\n`;
      hunk.bytes += bytes;
      hunk.oldLines += Number(sign === ' ' || sign === '-');
      hunk.newLines += Number(sign === ' ' || sign === '+');
      if (index === cuts.length - 1) continue;
      hunk.text += `${GOES_ON}\n`;
      yield* close(old + oldLines, now + newLines);
    }
  }
  yield* close();
}

/** Each cut starts with the line's sign. */
function cutLine(line: string, room: number): string[] {
  if (Buffer.byteLength(line) < room) return [line];
  const longest = Math.floor(room / LONGEST_CHARACTER_BYTES) - 2;
  const cuts: string[] = [];
  for (let start = 1; start < line.length; ) {
    const isInPair = /[\udc00-\udfff]/.test(line.charAt(start + longest));
    const end = start + longest + Number(isInPair);
    cuts.push(line.charAt(0) + line.slice(start, end));
    start = end;
  }
  return cuts;
}
