import { parse } from 'smol-toml';
import { type Dependency, type Manifest, type Reach, steering, versionOf } from './manifest.ts';
import { entriesAt, textAt, valueAt } from './tables.ts';

const SECTIONS = new Map<string, Reach>([
  ['dependencies', 'runtime'],
  // A crate's users compile its build dependencies too.
  ['build-dependencies', 'runtime'],
  ['dev-dependencies', 'development'],
]);

export function readCargoToml(text: string): Manifest {
  const root = parse(text);
  const owners: [string, unknown][] = [['', root], ['workspace', root.workspace], ...entriesAt(root, 'target')];
  const patches = [...entriesAt(root, 'patch').flatMap(([, table]) => entriesAt(table)), ...entriesAt(root, 'replace')];
  return {
    dependencies: [
      ...owners.flatMap(([owner, tables]) => readOwner(owner, tables)),
      ...patches.map(([name, entry]) => steering(`${name} (patch)`, versionOf(entry))),
    ],
  };
}

function readOwner(owner: string, tables: unknown): Dependency[] {
  return entriesAt(tables).flatMap(([section, table]) => {
    const reach = SECTIONS.get(section.replace('_', '-'));
    if (!reach) return [];
    return entriesAt(table).map(([key, entry]) => ({
      name: textAt(entry, 'package') || key,
      version: requirementOf(entry),
      section: `${owner}.${section}`,
      reach: reach === 'runtime' && valueAt(entry, 'optional') === true ? 'optional' : reach,
    }));
  });
}

function requirementOf(entry: unknown): string {
  // The version beside a path is that of one of the project's own crates.
  const path = textAt(entry, 'path');
  return path ? `path=${path}` : versionOf(entry).replace(/^\^/, '');
}
