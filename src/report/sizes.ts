import type { Report } from '../model/report.ts';
import { linesOf, type Size } from '../model/size.ts';
import { count, listSome } from '../model/text.ts';

function describeSize(size: Size): string {
  return `${count(linesOf(size), 'line')} in ${count(size.files, 'file')} (+${size.added} -${size.removed})`;
}

export function describeSizes({ size, failOn }: Report): string[] {
  if (!size) return [];
  const { before, after, heldBack } = size;
  if (failOn !== undefined) return [`Size: ${describeSize(before)}`];
  const patches = `, with patches of ${count(linesOf(heldBack), 'line')}`;
  return [
    `Size: ${describeSize(before)} before, ${describeSize(after)} after`,
    ...(heldBack.ids.length > 0
      ? [
          `Held back: ${count(heldBack.ids.length, 'fix', 'fixes')} (${listSome(heldBack.ids)})${heldBack.files > 0 ? patches : ''}`,
        ]
      : []),
  ];
}
