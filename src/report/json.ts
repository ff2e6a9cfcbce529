import { escapeCharacter } from '../model/text.ts';

export function renderJson(value: object): string {
  // JSON leaves these raw, and a terminal or a CI log would act on them.
  const text = JSON.stringify(value, null, 2).replace(
    /[\u007f-\u009f\u2028\u2029\u202a-\u202e\u2066-\u2069]|#(?=#(?:vso|teamcity)?\[)/g,
    escapeCharacter,
  );
  return `${text}\n`;
}

/** Half of a surrogate pair is valid JSON, yet reviewdog refuses the whole document for one. */
export function wellFormed(text: string): string {
  return text.replace(/\p{Surrogate}/gu, '\ufffd');
}

export function renderStrictJson(value: object): string {
  return renderJson(
    JSON.parse(JSON.stringify(value), (_, part) => (typeof part === 'string' ? wellFormed(part) : part)),
  );
}
