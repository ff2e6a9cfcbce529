import { isDistinctive, knownSecrets } from '../process/known-secrets.ts';
import { findSecretSpans, type Span, TEXT_BREAK } from './secret-spans.ts';

const MASK = '[secret]';

// The run acts on these, so a secret from elsewhere that happens to occur in one leaves it alone.
const NAME_FIELD = /^(id|ids|fixed|file|files|path|paths|from|to|tree|patchFile|kind|cause|action)$/;

/** So much of a secret's start is enough to know it by, where a text was cut. */
const START_LENGTH = 8;
/** No more of one is compared, which bounds the time that repetitive text takes. */
const LONGEST_SECRET = 4096;

/** The text with each likely secret replaced, and nothing else. */
export function maskSecrets(text: string): Promise<string> {
  return maskWithin(text);
}

/**
 * The same plain data, with every text in it masked. What one text shows to be a secret is masked in all of them,
 * and so are the secrets that this process knows of.
 */
export function maskWithin<Value>(value: Value): Promise<Value> {
  return replaceSecretsWithin(value, () => MASK);
}

export async function replaceSecretsWithin<Value>(value: Value, replace: (secret: string) => string): Promise<Value> {
  const texts: string[] = [];
  mapTexts(value, (text) => texts.push(text));
  const joined = texts.join(TEXT_BREAK);
  const found = (await findSecretSpans(joined)).sort(byStart);
  const secrets = indexByStart([...knownSecrets(), ...found.map(({ start, end }) => joined.slice(start, end))]);

  let [offset, next] = [0, 0];
  return mapTexts(value, (text, field) => {
    const spans = NAME_FIELD.test(field) ? [] : occurrences(text, secrets);
    for (let span = found[next]; span && span.start < offset + text.length; span = found[++next])
      spans.push({ start: span.start - offset, end: span.end - offset });
    offset += text.length + TEXT_BREAK.length;
    return replaceSpans(text, spans, replace);
  }) as Value;
}

function mapTexts(value: unknown, map: (text: string, field: string) => unknown, field = ''): unknown {
  if (typeof value === 'string') return map(value, field);
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, map, field));
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, mapTexts(part, map, key)]));
}

function byStart(first: Span, second: Span): number {
  return first.start - second.start;
}

function indexByStart(secrets: readonly string[]): Map<string, Set<string>> {
  const index = new Map<string, Set<string>>();
  for (const secret of secrets.filter(isDistinctive)) {
    const start = secret.slice(0, START_LENGTH);
    index.set(start, (index.get(start) ?? new Set()).add(secret.slice(0, LONGEST_SECRET)));
  }
  return index;
}

/** One pass, however many secrets there are. */
function occurrences(text: string, secrets: ReadonlyMap<string, ReadonlySet<string>>): Span[] {
  const spans: Span[] = [];
  for (let start = 0; secrets.size > 0 && start + START_LENGTH <= text.length; start++) {
    let end = start;
    for (const secret of secrets.get(text.slice(start, start + START_LENGTH)) ?? []) {
      let length = START_LENGTH;
      while (length < secret.length && text[start + length] === secret[length]) length++;
      const isCut = (text[start + length] ?? '…') === '…' && isDistinctive(secret.slice(0, length));
      if (length === secret.length || isCut) end = Math.max(end, start + length);
    }
    if (end === start) continue;
    spans.push({ start, end });
    start = end - 1;
  }
  return spans;
}

/** Spans that overlap are one secret. */
function replaceSpans(text: string, spans: Span[], replace: (secret: string) => string): string {
  const merged: Span[] = [];
  for (const span of spans.sort(byStart)) {
    const last = merged.at(-1);
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end);
    else merged.push(span);
  }
  const pieces = merged.map(
    ({ start, end }, index) => text.slice(merged[index - 1]?.end ?? 0, start) + replace(text.slice(start, end)),
  );
  return pieces.join('') + text.slice(merged.at(-1)?.end ?? 0);
}
