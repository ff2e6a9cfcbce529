import { plainText } from '../model/text.ts';

/** The columns that a listing keeps within. */
export const WIDTH = 80;

/** Breaks at spaces, and inside a word that is longer than a line. */
export function wrap(text: string, width = WIDTH - 2): string[] {
  const lines = text.match(new RegExp(`\\S.{0,${width - 1}}(?= |$)|\\S{1,${width}}`, 'gu')) ?? [];
  // A break must not leave "::", which a CI log takes for a command, at the start of a line.
  return lines.map(plainText);
}
