import type { Breach } from '../model/breach.ts';
import { groupBy } from '../model/group-by.ts';
import type { FixVersions, SourceTree } from '../model/source-tree.ts';
import { shorten, unique } from '../model/text.ts';
import type { Dependency } from '../syntax/manifests/manifest.ts';
import { type Ecosystem, ecosystemOf, readManifests, SHARES_VARIABLES } from '../syntax/manifests/read.ts';
import { judgeLockFiles } from './lock-files.ts';

type Manifests = ReadonlyMap<string, Dependency[]>;

/** The dependencies that a fix adds, or takes from another version or source. */
export async function judgeDependencies(versions: FixVersions): Promise<Breach[]> {
  const ecosystems = unique(versions.paths.flatMap((path) => ecosystemOf(path) ?? []));
  const rulings = await Promise.all(ecosystems.map((ecosystem) => judgeEcosystem(ecosystem, versions)));
  return [...rulings.flat(), ...(await judgeLockFiles(versions))];
}

async function judgeEcosystem(ecosystem: Ecosystem, versions: FixVersions): Promise<Breach[]> {
  const isOwned = (path: string): boolean => ecosystemOf(path) === ecosystem;
  const changed = versions.paths.filter(isOwned);
  const others = SHARES_VARIABLES.has(ecosystem) ? [...versions.after.paths].filter(isOwned) : [];
  const paths = unique([...changed, ...others]);
  const read = async (tree: SourceTree): Promise<Manifests> => readManifests(await tree.read(paths));
  const [readable, after] = [await read(versions.before), await read(versions.after)];

  // A fix that mends a broken manifest is measured against the last one that could be read.
  const broken = changed.filter((path) => versions.before.paths.has(path) && !readable.has(path));
  const fallback = broken.length > 0 ? [...(await read(versions.base))].filter(([path]) => broken.includes(path)) : [];
  const before = new Map([...readable, ...fallback]);
  const moved = removedDependencies(before, after);

  const breaches = new Map<string, Breach>();
  for (const path of paths.filter((held) => versions.after.paths.has(held))) {
    const isChanged = changed.includes(path);
    const dependencies = after.get(path);
    if (!dependencies && isChanged && !broken.includes(path)) {
      const reason = `leaves ${path} unreadable, so its dependencies cannot be checked`;
      breaches.set(path, { rule: 'dependency', path, reason });
    }
    const known = groupBy(before.get(path) ?? [], ({ name }) => name);
    for (const dependency of dependencies ?? []) {
      const change = describeChange(dependency, known.get(dependency.name) ?? moved.get(dependency.name) ?? []);
      if (!change) continue;
      // An untouched manifest changes through a variable that a file of the fix sets.
      const culprit = isChanged ? path : (changed[0] ?? path);
      const reason = `${change} ${culprit}`;
      breaches.set(reason, { rule: 'dependency', path: culprit, reason });
    }
  }
  return [...breaches.values()];
}

/** What the fix takes out of one manifest, and so may put into another. By name. */
function removedDependencies(before: Manifests, after: Manifests): Map<string, Dependency[]> {
  const removed = [...before].flatMap(([path, dependencies]) => {
    const kept = new Set(after.get(path)?.map(({ name }) => name));
    return dependencies.filter(({ name }) => !kept.has(name));
  });
  return groupBy(removed, ({ name }) => name);
}

/** The start of a reason, which the manifest's path completes. `earlier` holds the entries of the same name. */
function describeChange(dependency: Dependency, earlier: readonly Dependency[]): string | undefined {
  const { name, version, section, reach } = dependency;
  // A peer range and the version used in development differ, and neither excuses a change to the other.
  const inSection = earlier.filter((entry) => entry.section === section);
  const rivals = inSection.length > 0 ? inSection : earlier;
  const [first] = rivals;
  if (!first) return `adds dependency ${shorten(name, 200)} to`;
  if (!rivals.some((entry) => entry.version === version))
    return `changes dependency ${shorten(name, 200)} from ${show(first.version)} to ${show(version)} in`;
  // Users who do not opt in install neither a development nor an optional dependency.
  if (reach !== 'runtime' || earlier.some((entry) => entry.reach === reach)) return undefined;
  return `makes the ${first.reach} dependency ${shorten(name, 200)} a runtime dependency in`;
}

function show(version: string): string {
  return shorten(version, 200) || 'any version';
}
