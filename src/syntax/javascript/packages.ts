import { posix } from 'node:path';
import { parse } from 'jsonc-parser';
import { parentsOf } from '../../model/paths.ts';
import type { SourceTree } from '../../model/source-tree.ts';
import { unique, withoutBom } from '../../model/text.ts';

/** What a `package.json` and the TypeScript settings beside it say. Targets are relative to `folder`. */
export interface Package {
  folder: string;
  manifest: string;
  name: string;
  /** Each subpath that users can import, with the files behind it. One with no files is closed. */
  subpaths: Map<string, string[]>;
  hasCommand: boolean;
  outDirs: string[];
  rootDirs: string[];
  /** Patterns of imports that stay inside the package, from `imports` and `paths`. */
  aliases: [pattern: string, targets: string[]][];
}

type Fields = Record<string, unknown>;

const ENTRY_FIELDS = ['source', 'main', 'module', 'types', 'typings'];
const SETTINGS = ['tsconfig.json', 'tsconfig.build.json', 'jsconfig.json'];
const DEEPEST_CONDITION = 8;

/** The folders that could hold a file's package, nearest first. */
export function foldersAbove(path: string): string[] {
  return ['.', ...parentsOf(path)].reverse();
}

/** The packages that hold any of the paths, by folder. */
export async function readPackages(tree: SourceTree, paths: readonly string[]): Promise<Map<string, Package>> {
  const folders = unique(paths.flatMap(foldersAbove)).filter((at) => tree.paths.has(posix.join(at, 'package.json')));
  const texts = await tree.read(
    folders.flatMap((at) => ['package.json', ...SETTINGS].map((file) => posix.join(at, file))),
  );
  const packages = new Map<string, Package>();
  for (const folder of folders) {
    const fieldsIn = (file: string): Fields => readFields(texts.get(posix.join(folder, file)) ?? '');
    const manifest = fieldsIn('package.json');
    // A manifest that only sets the module type of a folder is no package.
    if (folder !== '.' && Object.keys(manifest).every((field) => /^(type|sideEffects)$/.test(field))) continue;
    const options = SETTINGS.map((file) => fieldsOf(fieldsIn(file).compilerOptions));
    packages.set(folder, describePackage(folder, manifest, options));
  }
  return packages;
}

function describePackage(folder: string, manifest: Fields, options: Fields[]): Package {
  const folders = (...names: string[]): string[] =>
    options.flatMap((each) => names.flatMap((name) => stringsIn(each[name]))).map((path) => posix.join(path, '.'));
  const [baseUrl] = folders('baseUrl');
  const aliasesIn = (map: unknown, base = '.'): Package['aliases'] =>
    Object.entries(fieldsOf(map)).map(([pattern, value]) => [
      pattern,
      stringsIn(value).map((to) => posix.join(base, to)),
    ]);
  return {
    folder,
    manifest: posix.join(folder, 'package.json'),
    name: typeof manifest.name === 'string' ? manifest.name : posix.join(folder, 'index'),
    subpaths: subpathsOf(manifest),
    hasCommand: stringsIn(manifest.bin).length > 0,
    outDirs: folders('outDir', 'declarationDir'),
    rootDirs: folders('rootDir'),
    aliases: [
      ...aliasesIn(manifest.imports),
      ...options.flatMap(({ paths }) => aliasesIn(paths, baseUrl)),
      // These two are often set in a shared file, or in the bundler's settings.
      ...aliasesIn({ '@/*': 'src/*', '~/*': 'src/*' }),
      ...aliasesIn(baseUrl ? { '*': '*' } : {}, baseUrl),
    ],
  };
}

function subpathsOf(manifest: Fields): Map<string, string[]> {
  const listed = Object.entries(fieldsOf(manifest.exports)).filter(([subpath]) => subpath.startsWith('.'));
  const subpaths = new Map(listed.map(([subpath, value]) => [subpath, stringsIn(value)]));
  const main = [
    ...(listed.length > 0 ? (subpaths.get('.') ?? []) : stringsIn(manifest.exports)),
    ...ENTRY_FIELDS.flatMap((field) => stringsIn(manifest[field])),
    // As a map, `browser` swaps inner files and names no entry.
    ...(typeof manifest.browser === 'string' ? [manifest.browser] : []),
  ].filter(Boolean);
  // Once there is a map of subpaths, `main` no longer opens the package's root.
  if (main.length > 0 && (listed.length === 0 || subpaths.has('.'))) subpaths.set('.', main);
  return subpaths;
}

function readFields(text: string): Fields {
  try {
    return fieldsOf(parse(withoutBom(text)));
  } catch {
    // The parser forgives every mistake but nesting that is deeper than the stack.
    return {};
  }
}

function fieldsOf(value: unknown): Fields {
  return typeof value === 'object' && value !== null ? (value as Fields) : {};
}

function stringsIn(value: unknown, depth = 0): string[] {
  if (typeof value === 'string') return [value];
  return depth > DEEPEST_CONDITION
    ? []
    : Object.values(fieldsOf(value)).flatMap((inner) => stringsIn(inner, depth + 1));
}
