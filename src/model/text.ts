import { createHash } from 'node:crypto';

// Control characters drive terminals, and direction overrides reorder what a person reads.
const UNSAFE_CHARACTERS = /(?![\t\n])[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

export function escapeCharacter(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** Makes outside text inert in a terminal or a CI log, keeping its lines. */
export function plainText(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replace(UNSAFE_CHARACTERS, escapeCharacter)
    .replace(/^([^\S\n]*)::/gm, '$1: :')
    .replace(/##(vso|teamcity)?\[/g, '## $1[');
}

/** As `plainText`, on one line, so that the text cannot start a line of its own. */
export function plainLine(text: string): string {
  return plainText(text.replace(/\s+/g, ' ').trim());
}

export function shorten(text: string, limit: number): string {
  if (text.length <= limit) return text;
  // Half of a surrogate pair is no character.
  const cut = text.slice(0, limit - 1).replace(/[\ud800-\udbff]$/, '');
  const lastSpace = cut.lastIndexOf(' ');
  return `${lastSpace > limit / 2 ? cut.slice(0, lastSpace) : cut}…`;
}

export function count(amount: number, singular: string, plural = `${singular}s`): string {
  return `${amount} ${amount === 1 ? singular : plural}`;
}

export function thousands(amount: number): string {
  return String(Math.round(amount)).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function listSome(items: readonly string[], limit = 5): string {
  const shown = items.slice(0, limit).join(', ');
  return items.length > limit ? `${shown} and ${items.length - limit} more` : shown;
}

export function sha256(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('hex');
}

export function unique<Item>(items: Iterable<Item>): Item[] {
  return [...new Set(items)];
}

/** More backticks than any run of them in the text, so that nothing inside can close them. */
export function backticksAround(text: string, least: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}

export function fenced(text: string, language = ''): string {
  const fence = backticksAround(text, 3);
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}

export function withoutBom(text: string): string {
  return text.replace(/^\uFEFF/, '');
}
