import { plainLine } from '../model/text.ts';

/** `Step 1` is one piece of work, `Phase 1` may hold several, and `1.` says neither. */
export type Numbering = 'step' | 'phase' | 'bare';

export interface Box {
  /** Where the text between its brackets starts in the line's text. */
  at: number;
  inside: string;
  isTicked: boolean;
}

/** A heading's or an item's text, taken apart. */
export interface Caption {
  title: string;
  numbering?: Numbering;
  box?: Box;
  isMarkedDone: boolean;
  isStruck: boolean;
}

// The second half tells a box from a link.
const BOX = /\[(\s*|\s*[xX✓✔✅]\ufe0f?\s*|[-~/>!?])\](?![([])/u;
export const LEADING_BOX = new RegExp(`^${BOX.source}`, 'u');
const TICK = /[✅✔✓☑]/u;
const DONE_WORD = '(?:[Dd]one|DONE|[Cc]ompleted?|COMPLETED?)';
const DATE = String.raw`(?:[ ,:]+(?:on )?\d[\d./-]{3,9})?`;
const DONE_IN_BRACKETS = String.raw`[*_]?[([](?:${TICK.source}\ufe0f? ?)?${DONE_WORD}${DATE}[)\]][*_]?`;
const LEADING_DONE = new RegExp(
  String.raw`^(?:${TICK.source}|:(?:white_check|heavy_check)_mark:|${DONE_IN_BRACKETS}(?!\()|DONE(?= |:)|Done(?=:))`,
  'u',
);
const TRAILING_DONE = new RegExp(
  `(?:${[
    String.raw`${TICK.source}\ufe0f?(?: ?${DONE_WORD})?(?: \(?\d[\d./-]{3,9}\)?)?`,
    ':(?:white_check|heavy_check)_mark:',
    DONE_IN_BRACKETS,
    `(?<= [-–—] )${DONE_WORD}${DATE}`,
    // "Set the state to DONE" is work to do.
    String.raw`(?<= )(?<!\b(?:to|as|is|are|not|NOT|when|and|or|of|for|with|from|into|[Pp]rint) )(?:DONE|COMPLETED?)${DATE}`,
  ].join('|')})$`,
  'u',
);
const DECORATION = /^(?:[ ☐]|\ufe0f|\u200d|(?![©®™])\p{Extended_Pictographic}|[-–—:.)](?= |$))/u;

const ID = String.raw`(?:[a-z]?\d{1,4}[a-z]?(?:\.\d{1,3}){0,3}|[ivx]{1,4}|[a-z]|one|two|three|four|five|six|seven|eight|nine|ten)`;
const NUMBERINGS: [Numbering, RegExp][] = [
  ['step', new RegExp(String.raw`^(?:step|task|pr|commit|slice)(?: #?|(?=\d))${ID}\b`, 'i')],
  ['step', /^T-?\d{1,4}(?:\.\d{1,3})?\b/],
  [
    'phase',
    new RegExp(
      String.raw`^(?:phase|stage|milestone|part|sprint|iteration|week|day)(?: #?|(?=\d))${ID}(?:[-–]\d+)?\b`,
      'i',
    ),
  ],
  ['phase', /^M\d{1,2}(?=:|\. | [-–—] )/],
  ['bare', /^(?:\d{1,3}(?:\.\d{1,3}){1,3}[a-z]?\b|\d{1,3}[a-z]?(?=[.)]\D|: | [-–—] )|\(\d{1,3}\))/],
];
// "Step 2 depends on it" and "1.5 times faster" are sentences.
const AFTER_NUMBER = /^(?:$|[:)–—]|\.(?= |$|\p{Lu})|(?= \P{Ll}))/u;
const STRUCK = /^~~(.+?)~~(?=$|[.:]| [-–—→([✅✔✓☑]| DONE)/su;
const MARKUP = /(`[^`]*`)|<!--.*?(?:-->|$)|(?<![\w/])\*\*(?=\S)(.+?)\*\*|(?<!\w)__(?!\w*__)(?=\S)(.+?)__/gs;
const LONGEST_MARK = 60;
const MOST_TRAILING_MARKS = 4;

/** Marks are read from the left, so that one put in front of the text changes nothing but `isMarkedDone`. */
export function readCaption(text: string): Caption {
  const caption: Caption = { title: '', isMarkedDone: false, isStruck: false };
  const shown = text.replace(MARKUP, '$1$2$3');
  let rest = shown.replace(/\s+/g, ' ').trim();
  let number = '';
  for (;;) {
    const done = LEADING_DONE.exec(rest)?.[0];
    const skipped = done ?? DECORATION.exec(rest)?.[0];
    if (skipped) {
      caption.isMarkedDone ||= done !== undefined;
      rest = rest.slice(skipped.length);
      continue;
    }
    const box = caption.box ? undefined : LEADING_BOX.exec(rest)?.[0];
    const struck = caption.isStruck ? null : STRUCK.exec(rest);
    const numbered = number ? undefined : leadingNumber(rest);
    if (box) {
      caption.box = firstBoxIn(text);
      if (!caption.box) break;
      rest = rest.slice(box.length);
    } else if (struck) {
      caption.isStruck = true;
      rest = `${struck[1]}${rest.slice(struck[0].length)}`;
    } else if (numbered) {
      [caption.numbering, number, rest] = numbered;
    } else break;
  }
  const title = withoutTrailingMarks(rest);
  caption.isMarkedDone ||= title !== rest;
  caption.title = plainLine(decodeReferences(title) || number);
  return caption;
}

function firstBoxIn(text: string): Box | undefined {
  const found = BOX.exec(text.replace(/<!--.*?(?:-->|$)/gs, (comment) => ' '.repeat(comment.length)));
  const inside = found?.[1] ?? '';
  return found ? { at: found.index + 1, inside, isTicked: /x/i.test(inside) || TICK.test(inside) } : undefined;
}

function leadingNumber(text: string): [Numbering, number: string, rest: string] | undefined {
  for (const [numbering, pattern] of NUMBERINGS) {
    const number = pattern.exec(text)?.[0];
    const separator = number && AFTER_NUMBER.exec(text.slice(number.length))?.[0];
    if (number && separator !== undefined) return [numbering, number, text.slice(number.length + separator.length)];
  }
  return undefined;
}

function withoutTrailingMarks(text: string): string {
  let rest = text;
  for (let marks = 0; marks < MOST_TRAILING_MARKS; marks++) {
    const mark = TRAILING_DONE.exec(rest.slice(-LONGEST_MARK))?.[0];
    if (!mark) break;
    rest = rest.slice(0, -mark.length).replace(/(?: [-–—]|:)? ?$/, '');
  }
  return rest;
}

function decodeReferences(text: string): string {
  return text.replace(/&#(\d{1,6});/g, (_, code: string) => String.fromCodePoint(Number(code)));
}

function asReference(character: string): string {
  return `&#${character.codePointAt(0)};`;
}

/** A box and a title that reads back as it is. Markdown shows a character reference as the character. */
export function boxedTitle(title: string): string {
  const inert = title.replace(/&(?=#)|<(?=!--)|\*(?=\*)|_(?=_)/g, asReference);
  const guardStart = (text: string): string => text.replace(/^(?!&#)./su, asReference);
  const guardEnd = (text: string): string => text.replace(/[^;]$/u, asReference);
  const readsBack = (text: string): boolean => {
    const caption = readCaption(`[ ] ${text}`);
    return caption.title === title && !caption.isStruck;
  };
  return `[ ] ${[title, inert, guardStart(inert), guardEnd(inert)].find(readsBack) ?? guardEnd(guardStart(inert))}`;
}
