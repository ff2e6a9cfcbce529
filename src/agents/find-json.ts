import { excessInAnswer, excessInAnswerJson } from './output-limits.ts';

/** How far around an object a line is searched for other text. */
const MARGIN = 200;

export interface FoundJson {
  value: unknown;
  /** Bare, fenced or on lines of its own, as opposed to quoted within a sentence. */
  standsAlone: boolean;
  /** Other JSON breaks off after it, or the key is also given where it was not read: twice, or outside any object. */
  hasRival: boolean;
}

/**
 * Finds the one JSON object with `key` in a model's answer. A string says why there is none to trust:
 * with two different ones, or one that is cut off, taking the other could read as clean.
 */
export function findJson(text: string, key: string): FoundJson | string {
  const excess = excessInAnswer(text);
  if (excess) return excess;
  const marker = `"${key}"`;
  let found: { source: string; value: unknown } | undefined;
  let [copies, standsAlone, breaksOff] = [0, false, text.trimEnd().endsWith('{')];
  const opening = /\{\s*"/g;
  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    const end = findClosingBrace(text, match.index);
    if (end === undefined) {
      if (text.includes(marker, match.index)) return 'its JSON is cut off';
      breaksOff = true;
      break;
    }
    opening.lastIndex = end;
    const source = text.slice(match.index, end);
    if (!source.includes(marker)) continue;
    if (source !== found?.source) {
      const parsed = parseWithinLimits(source);
      if (typeof parsed === 'string') return parsed;
      if (found && JSON.stringify(found.value) !== JSON.stringify(parsed.value))
        return 'it holds several different answers';
      found = { source, ...parsed };
    }
    copies++;
    standsAlone ||= isOnOwnLines(text, match.index, end);
  }
  if (!found) return text.trim() ? `it holds no JSON object with ${marker}` : 'it is empty';
  let mentions = 0;
  for (const _ of text.matchAll(new RegExp(`${marker}\\s*:`, 'g'))) mentions++;
  return { value: found.value, standsAlone, hasRival: breaksOff || mentions > copies };
}

function parseWithinLimits(source: string): { value: unknown } | string {
  try {
    return excessInAnswerJson(source) ?? { value: JSON.parse(source) };
  } catch {
    return 'its JSON does not parse';
  }
}

function isOnOwnLines(text: string, start: number, end: number): boolean {
  const before = `${start <= MARGIN ? '\n' : ''}${text.slice(Math.max(0, start - MARGIN), start)}`;
  const lineStart = before.lastIndexOf('\n');
  return (
    lineStart >= 0 &&
    /^(```\w*)?$/.test(before.slice(lineStart).trim()) &&
    /^[ \t\r]*(```[ \t\r]*)?(\n|$)/.test(text.slice(end, end + MARGIN))
  );
}

/** The index just past the brace that closes the one at `start`. */
function findClosingBrace(text: string, start: number): number | undefined {
  let depth = 0;
  let isInString = false;
  for (let index = start; index < text.length; index++) {
    const character = text[index];
    if (isInString && character === '\\') index++;
    else if (character === '"') isInString = !isInString;
    else if (!isInString && character === '{') depth++;
    else if (!isInString && character === '}' && --depth === 0) return index + 1;
  }
  return undefined;
}
