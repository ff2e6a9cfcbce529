import { backticksAround, plainLine, plainText } from '../model/text.ts';

export function code(text: string): string {
  const line = plainLine(text) || ' ';
  const ticks = backticksAround(line, 1);
  const padding = line.includes('`') ? ' ' : '';
  return `${ticks}${padding}${line}${padding}${ticks}`;
}

/** Outside text that keeps its code spans, and can make no markup, link, mention or issue reference. */
export function prose(text: string): string {
  return plainLine(text)
    .split(/(`[^`]+`(?!`)|[\w.+-]{0,64}@[\w./-]*\w|(?:#|\bGH-)\d+|(?:\b\w{1,20}:\/\/|www\.)[^\s`]+)/)
    .map((part, index) =>
      index % 2 === 1 ? code(part.replaceAll('`', '')) : part.replace(/[\\`*_[\]<>&|~$#!]/g, '\\$&'),
    )
    .filter(Boolean)
    .reduce((joined, part) => `${joined}${joined.endsWith('`') && part.startsWith('`') ? ' ' : ''}${part}`, '');
}

/** As `prose`, for the start of a line, where a dash or a number would begin a list. */
export function paragraph(text: string): string {
  return prose(text).replace(/^(\d*)([-+=]|(?<=\d)[.)](?= ))/, '$1\\$2');
}

/** It keeps a blank line at the end, without which `git apply` refuses a patch. */
export function block(text: string, language: string): string[] {
  const shown = plainText(text).replace(/\n$/, '');
  const fence = backticksAround(shown, 3);
  return [`${fence}${language}`, ...shown.split('\n'), fence];
}

/** A patch that is meant to be applied, with a warning where it had to be made inert. */
export function applicablePatch(patch: string): string[] {
  const warning =
    'Line ends or control characters are not shown as they are. Apply the file that the JSON report names.';
  return [...block(patch, 'diff'), ...(plainText(patch) === patch ? [] : ['', warning])];
}

/** `summary` is HTML, so no outside text may go into it. */
export function folded(summary: string, lines: readonly string[]): string[] {
  return [`<details><summary>${summary}</summary>`, '', ...lines, '', '</details>'];
}
