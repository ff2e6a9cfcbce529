import { extname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type ParseError, parse as parseJsonc } from 'jsonc-parser';
import { parse as parseToml, stringify as stringifyToml } from 'smol-toml';
import { parse as parseYaml } from 'yaml';
import { LappingError } from '../model/error.ts';
import { editJsonc, lineEnd } from './edit-jsonc.ts';
import { addToYaml, type EntryPath, nest, yamlLines } from './edit-yaml.ts';
import type { ProjectFile } from './project-file.ts';

interface Syntax {
  name: string;
  /** It may throw. */
  parse(text: string): unknown;
  add(text: string, path: EntryPath, value: unknown): string;
  show(value: unknown): string[];
}

const YAML: Syntax = {
  name: 'YAML',
  parse: (text) => parseYaml(text, { merge: true, logLevel: 'error' }),
  add: addToYaml,
  show: yamlLines,
};

const JSONC: Syntax = {
  name: 'JSON',
  parse(text) {
    const errors: ParseError[] = [];
    const value = parseJsonc(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    if (errors.length > 0) throw new SyntaxError('not JSON');
    return value;
  },
  add: (text, path, value) => editJsonc(text, { path: path.map(String), value }),
  show: (value) => JSON.stringify(value, null, 2).split('\n'),
};

const TOML: Syntax = {
  name: 'TOML',
  parse: parseToml,
  add: (text, path, value) =>
    text + [...(/(^|\n)$/.test(text) ? [] : ['']), '', ...TOML.show(nest(path, value)), ''].join(lineEnd(text)),
  show: (value) => stringifyToml(value).trimEnd().split('\n'),
};

function syntaxOf(name: string): Syntax {
  return { '.json': JSONC, '.jsonc': JSONC, '.toml': TOML }[extname(name)] ?? YAML;
}

/** Plain data in which no two places share an object. Undefined for text that does not parse. */
function toData(syntax: Syntax, text: string): unknown {
  try {
    return JSON.parse(JSON.stringify(syntax.parse(text) ?? {}));
  } catch {
    return undefined;
  }
}

/** The content of another tool's YAML, JSON or TOML file. */
export function readEntries({ name, text }: ProjectFile): unknown {
  const data = toData(syntaxOf(name), text);
  if (data !== undefined) return data;
  throw new LappingError(`${name} is not valid ${syntaxOf(name).name}.`, 'Mend it, then run this again.');
}

/** The file with one more entry, and all its own text as it was. It is read back, and must differ in nothing else. */
export function addEntry(file: ProjectFile, path: EntryPath, value: unknown): string {
  const syntax = syntaxOf(file.name);
  const wanted = withEntry(readEntries(file), path, value);
  const text = syntax.add(file.text, path, value);
  if (isDeepStrictEqual(toData(syntax, text), wanted)) return text;
  throw new LappingError(
    `${file.name} is written in a way that lapping cannot add to without changing something else.`,
    'Add the entry by hand.',
  );
}

/** An entry as it would stand in a file of that name. */
export function showEntry(name: string, path: EntryPath, value: unknown): string[] {
  return syntaxOf(name).show(nest(path, value));
}

function withEntry(data: unknown, [key, ...rest]: EntryPath, value: unknown): unknown {
  if (key === undefined) return value;
  if (typeof key === 'number') return [...(Array.isArray(data) ? data : []), value];
  const entries: Record<string, unknown> = typeof data === 'object' ? { ...data } : {};
  return { ...entries, [key]: withEntry(entries[key], rest, value) };
}
