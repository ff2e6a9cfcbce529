import type { PatchLines } from './lines.ts';

const HUNK_HEADER = /^@@ -(\d{1,15})(?:,(\d{1,15}))? \+(\d{1,15})(?:,(\d{1,15}))? @@/;

export type Sign = ' ' | '+' | '-';

export interface PatchHunk {
  /** The first old line that it covers or, if it only adds, the one that it comes before. */
  oldStart: number;
  /** The same in the new file. */
  newStart: number;
  lines: { sign: Sign; text: string }[];
}

/** The hunks of one file. Each is read by its counts, so an added line may look like anything. */
export function readHunks(lines: PatchLines): PatchHunk[] {
  const hunks: PatchHunk[] = [];
  let oldEnd = 1;
  while (lines.peek()?.startsWith('@@')) {
    const header = HUNK_HEADER.exec(lines.peek() ?? '');
    if (!header) throw lines.refusal("this hunk's header has no line numbers");
    const [oldAt = 0, oldCount = 0, newAt = 0, newCount = 0] = header.slice(1).map((part) => Number(part ?? 1));
    const [oldStart, newStart] = [oldCount === 0 ? oldAt + 1 : oldAt, newCount === 0 ? newAt + 1 : newAt];
    if (oldStart < oldEnd || newStart < 1)
      throw lines.refusal('this hunk overlaps the one before it, or starts at line 0');
    oldEnd = oldStart + oldCount;
    lines.take();
    hunks.push({ oldStart, newStart, lines: readBody(lines, oldCount, newCount) });
    while (lines.peek()?.trim() === '' || lines.peek()?.startsWith('\\')) lines.take();
    // What follows would be passed over as prose. Two dashes begin the next file, or a mail's signature.
    if (/^([+ ]|-(?!-))/.test(lines.peek() ?? '')) throw lines.refusal('the hunk has more lines than its header says');
  }
  if (hunks.length === 0)
    throw lines.refusal("a file's header has no hunk after it, so the patch is cut off or damaged");
  return hunks;
}

function readBody(lines: PatchLines, oldCount: number, newCount: number): PatchHunk['lines'] {
  const body: PatchHunk['lines'] = [];
  let [old, now] = [oldCount, newCount];
  while (old > 0 || now > 0) {
    const line = lines.peek();
    if (line === undefined) throw lines.refusal('the last hunk is not whole, so the patch is cut off');
    // Mail programs and editors strip the space from an empty line of context.
    const sign = line[0] ?? ' ';
    if (sign !== '\\') {
      if (sign !== '+') old--;
      if (sign !== '-') now--;
      if ((sign !== ' ' && sign !== '+' && sign !== '-') || old < 0 || now < 0)
        throw lines.refusal(
          'the lines of the hunk are not those that its header counts, so the patch is cut off or damaged',
        );
      body.push({ sign, text: line.slice(1) });
    }
    lines.take();
  }
  if (body.every(({ sign }) => sign === ' '))
    throw lines.refusal('the hunk before this changes no line, as in a diff by words');
  return body;
}
