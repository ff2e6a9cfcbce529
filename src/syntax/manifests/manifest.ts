import { isTable } from '../../model/json.ts';
import { textAt } from './tables.ts';
/** Who has to install a dependency: the project's developers, the users who opt in, or every user. */
export type Reach = 'development' | 'optional' | 'runtime';

export interface Dependency {
  name: string;
  /** The version and source, without layout. Empty when any version will do. */
  version: string;
  section: string;
  reach: Reach;
}

export interface Manifest {
  dependencies: Dependency[];
  /** What `${name}` stands for in a version, here or in another file of the build. */
  variables?: Map<string, string>;
  /** The module that the file describes, which its siblings may depend on. */
  module?: { name: string; version: string };
}

export interface LockedPackage {
  name: string;
  /** Empty for the project's own packages. */
  version: string;
  /** Where it is fetched from, if the lock file says. */
  source: string;
}

/** An entry that steers what is installed, such as an override or a package index, and is not shipped itself. */
export function steering(name: string, version = ''): Dependency {
  return { name, version, section: 'steering', reach: 'development' };
}

export function reference(variable: string): string {
  return `\${${variable}}`;
}

const SOURCE_KEYS = 'git branch tag rev ref url file path subdirectory registry source index workspace'.split(' ');

/** The version and source of a TOML entry, which is a string, a table or a list of them. */
export function versionOf(entry: unknown): string {
  if (Array.isArray(entry)) return entry.map(versionOf).sort().join(' or ');
  if (!isTable(entry)) return String(entry).replace(/\s/g, '');
  const sources = SOURCE_KEYS.flatMap((key) => (key in entry ? `${key}=${String(entry[key])}` : []));
  return [versionOf(textAt(entry, 'version')), ...sources].join(' ').trim();
}

export function unquote(text: string): string {
  return text.trim().replace(/^["']|["']$/g, '');
}
