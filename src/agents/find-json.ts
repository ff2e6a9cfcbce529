export interface FoundJson {
  value: unknown;
  /** Bare, fenced or on lines of its own, as opposed to quoted within a sentence. */
  standsAlone: boolean;
}

/**
 * Finds the one JSON object with `key` in a model's answer. A string says why there is none to trust:
 * with two different ones, or one that is cut off, taking the other could read as clean.
 */
export function findJson(text: string, key: string): FoundJson | string {
  const marker = `"${key}"`;
  const found = new Map<string, FoundJson>();
  const opening = /\{\s*"/g;
  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    const end = findClosingBrace(text, match.index);
    if (end === undefined) {
      if (text.includes(marker, match.index)) return 'its JSON is cut off';
      break;
    }
    opening.lastIndex = end;
    const source = text.slice(match.index, end);
    if (!source.includes(marker)) continue;
    let value: unknown;
    try {
      value = JSON.parse(source);
    } catch {
      return 'its JSON does not parse';
    }
    const before = text.slice(text.lastIndexOf('\n', match.index) + 1, match.index);
    const standsAlone =
      /^\s*(```\w*\s*)?$/.test(before) && /^[ \t\r]*(```[ \t\r]*)?(\n|$)/.test(text.slice(end, end + 200));
    const identity = JSON.stringify(value);
    found.set(identity, { value, standsAlone: standsAlone || (found.get(identity)?.standsAlone ?? false) });
    if (found.size > 1) return 'it holds several different answers';
  }
  return [...found.values()][0] ?? (text.trim() ? `it holds no JSON object with ${marker}` : 'it is empty');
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
