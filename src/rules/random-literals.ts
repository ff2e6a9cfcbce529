import { looksRandom, SECRET_NAME } from './secret-shapes.ts';

// A type may stand between: `token: &str =`, `token: Final[str] =`, `token string =`.
const ASSIGNS = /\]?(?: {0,9}: {0,9}[\w&'?[\]| ]{1,30}| string|\[\])?[ \t]{0,40}(?::?=|=>|:)/.source;
const FALLS_BACK = /[\])]? {0,9}(?:\?\?|\|\||\?:|\bor\b)/.source;
// A formatter may have put the value on a line of its own, and a patch a sign before that.
const GAP = /[ \t]{0,40}(?:\r?\n[+ -]?[ \t]{0,80})?/.source;
const QUOTED = /[bur@]?["'`]([^"'`\s\0]{12,200})["'`]/.source;
const LINE_END = /(?=[ \t]{0,40}(?:[\r\n\0]|$| #))/.source;

const form = (source: string): RegExp => new RegExp(source, 'gid');

/** Each has the value as its one group. */
const ANYWHERE = [
  form(`${SECRET_NAME}(?:${ASSIGNS}|${FALLS_BACK})${GAP}${QUOTED}`),
  form(`\\b(?:define|getenv|environ\\.get|env|env\\.fetch|setdefault)\\(["']\\w{0,60}${SECRET_NAME}, ?${QUOTED}`),
  form(`<[\\w.:-]{0,40}${SECRET_NAME}>([^<\\s\\0]{12,200})</`),
  form(`; ?(?:password|pwd)=([^;"'\`\\s\\0]{12,200})(?=[;"'\`])`),
  form(`://[^\\s:/@"'\`\\0]{0,256}:([^\\s/@"'\`\\0]{12,200})@`),
  form(`["'\`]Bearer ([\\w.+/=-]{16,600})["'\`]`),
];
const OUTSIDE_PROGRAMS = [
  form(`${SECRET_NAME}(?: ?= ?|: +)([\\w+/=@!-]{12,200})(?=\\s|$)`),
  // In a link `&` and `.` would end the value, so these must be the whole line.
  form(
    `(?<![^\\n])[ \\t+-]{0,40}(?:(?:export )?[\\w.-]{0,80}${SECRET_NAME}(?: ?= ?|: +)|ENV \\w{0,80}${SECRET_NAME} )(\\w[\\w+/@!&.%*^~#-]{11,200})${LINE_END}`,
  ),
];

/** Every added line comes through here, and few have any of these. */
const IN_EVERY_FORM = /passw|pwd|secret|key|token|bearer|:\/\//i;
const WALLET_ADDRESS = /^0x[\da-f]{40}$/i;

/** Such as `required|min:8` or `auth.errors.e401`. */
function isListOfWords(value: string): boolean {
  const parts = value.split(/[|,:./_]/);
  return parts.length >= 3 && parts.every((part) => /^(?:[a-z]+|[A-Z]+|[a-z]?\d{1,4})$/.test(part));
}

/** Where random-looking values are given to names such as `token`. In a program, one without quotes is a variable. */
export function randomLiterals(text: string, { isProgram }: { isProgram: boolean }): { start: number; end: number }[] {
  if (!IN_EVERY_FORM.test(text)) return [];
  return [...ANYWHERE, ...(isProgram ? [] : OUTSIDE_PROGRAMS)].flatMap((pattern) =>
    [...text.matchAll(pattern)].flatMap(({ 1: value = '', indices }) => {
      const [start = 0, end = 0] = indices?.[1] ?? [];
      const isOther = isListOfWords(value) || value.endsWith('...') || WALLET_ADDRESS.test(value);
      return looksRandom(value) && !isOther ? { start, end } : [];
    }),
  );
}
