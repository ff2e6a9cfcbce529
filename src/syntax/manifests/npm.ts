import { isTable } from '../../model/json.ts';
import { type Dependency, type Manifest, type Reach, steering, unquote } from './manifest.ts';
import { entriesAt, valueAt } from './tables.ts';

const SECTIONS: Record<string, Reach> = {
  dependencies: 'runtime',
  // Both kinds are installed for users unless they opt out.
  optionalDependencies: 'runtime',
  peerDependencies: 'runtime',
  devDependencies: 'development',
};
const OVERRIDES = [['overrides'], ['resolutions'], ['pnpm', 'overrides'], ['pnpm', 'packageExtensions']];
const CATALOGS = [['catalog'], ['catalogs'], ['workspaces', 'catalog'], ['workspaces', 'catalogs']];

export function readPackageJson(text: string): Manifest {
  const root: unknown = JSON.parse(text);
  const pinned = (places: string[][], label: string): Dependency[] =>
    places
      .flatMap((keys) => leavesOf(valueAt(root, ...keys), []))
      .map(([name, version]) => steering(`${name} (${label})`, version));
  return {
    dependencies: [...readSections(root, SECTIONS), ...pinned(OVERRIDES, 'override'), ...pinned(CATALOGS, 'catalog')],
  };
}

export function readComposerJson(text: string): Manifest {
  return { dependencies: readSections(JSON.parse(text), { require: 'runtime', 'require-dev': 'development' }) };
}

function readSections(root: unknown, sections: Record<string, Reach>): Dependency[] {
  return Object.entries(sections).flatMap(([section, reach]) =>
    entriesAt(root, section).map(([name, version]) => ({ name, version: tidyRange(String(version)), section, reach })),
  );
}

function tidyRange(range: string): string {
  return range
    .trim()
    .replace(/\s+/g, ' ')
    .replace(/ ?\|\| ?/g, ' || ')
    .replace(/([<>=~^]) /g, '$1');
}

function leavesOf(value: unknown, trail: string[]): [string, string][] {
  if (value === undefined) return [];
  if (!isTable(value)) return [[trail.join('>'), tidyRange(String(value))]];
  return Object.entries(value).flatMap(([key, inner]) => leavesOf(inner, key === '.' ? trail : [...trail, key]));
}

export function readPnpmWorkspace(text: string): Manifest {
  const dependencies: Dependency[] = [];
  let section = '';
  for (const line of text.split('\n').map((written) => written.replace(/(^|\s)#.*/, ''))) {
    const colon = line.indexOf(': ');
    if (/^\w/.test(line)) section = /^(catalog|override)s?:/.exec(line)?.[1] ?? '';
    else if (section && colon > 0)
      dependencies.push(steering(`${unquote(line.slice(0, colon))} (${section})`, unquote(line.slice(colon + 1))));
  }
  return { dependencies };
}
