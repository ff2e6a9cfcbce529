import { plainText } from '../model/text.ts';

const CODES = {
  bold: [1, 22],
  dim: [2, 22],
  red: [31, 39],
  green: [32, 39],
  yellow: [33, 39],
  cyan: [36, 39],
} as const;

export type Colour = keyof typeof CODES;
export type Paint = (colour: Colour, text: string) => string;

export function createPaint(isOn: boolean): Paint {
  return (colour, text) => (isOn ? `\u001b[${CODES[colour][0]}m${text}\u001b[${CODES[colour][1]}m` : text);
}

/** A patch for a person to read: inert, and coloured by line. */
export function paintPatch(patch: string, paint: Paint): string[] {
  return plainText(patch.replace(/\n$/, ''))
    .split('\n')
    .map((line) => {
      if (/^(diff |index |--- |\+\+\+ )/.test(line)) return paint('bold', line);
      const colour = ({ '+': 'green', '-': 'red', '@': 'cyan' } as const)[line.charAt(0)];
      return colour ? paint(colour, line) : line;
    });
}
