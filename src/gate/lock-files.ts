import { posix } from 'node:path';
import type { Breach } from '../model/breach.ts';
import { groupBy } from '../model/group-by.ts';
import { isLockPath } from '../model/path-kinds.ts';
import type { FixVersions } from '../model/source-tree.ts';
import { listSome, shorten, unique } from '../model/text.ts';
import type { LockedPackage } from '../syntax/manifests/manifest.ts';
import { ecosystemOf, readLock } from '../syntax/manifests/read.ts';
import { isTestDataPath } from '../syntax/test-data.ts';

const NAMED_PACKAGES = 3;

/** One breach for each lock file in which a fix brings in a package, a version or a source. */
export async function judgeLockFiles(versions: FixVersions): Promise<Breach[]> {
  const paths = versions.paths.filter((path) => isLockPath(path) && !isTestDataPath(path));
  if (paths.length === 0) return [];
  const [before, after] = [await versions.before.read(paths), await versions.after.read(paths)];
  const deleted = paths.filter((path) => !after.has(path));
  const originOf = (path: string): string =>
    before.has(path) ? path : (deleted.find((old) => posix.basename(old) === posix.basename(path)) ?? path);
  const origins = new Set([...after.keys()].map(originOf));

  const breaches: Breach[] = [];
  for (const [path, text] of after) {
    const old = before.get(originOf(path));
    if (old === text && originOf(path) !== path) continue;
    const known = old === undefined ? [] : (readLock(path, old) ?? (await readBaseLock(versions, path)));
    const reason = describeChange(path, known, readLock(path, text));
    if (reason) breaches.push({ rule: 'dependency', path, reason });
  }
  for (const path of deleted.filter((gone) => !origins.has(gone) && hasManifestBeside(gone, versions.after.paths)))
    breaches.push({
      rule: 'dependency',
      path,
      reason: `deletes the lock file ${path}, so versions are free to change`,
    });
  return breaches;
}

/** Stands in for a lock file that the user's change left broken. */
async function readBaseLock({ base }: FixVersions, path: string): Promise<LockedPackage[] | undefined> {
  const text = (await base.read([path])).get(path);
  return text === undefined ? undefined : readLock(path, text);
}

function hasManifestBeside(lock: string, paths: ReadonlySet<string>): boolean {
  const folder = posix.dirname(lock);
  return [...paths].some((path) => posix.dirname(path) === folder && ecosystemOf(path));
}

function describeChange(path: string, before?: LockedPackage[], after?: LockedPackage[]): string | undefined {
  if (!before || !after) return `changes the lock file ${path}, which cannot be read to check its dependencies`;
  const known = groupBy(before, label);
  const added = after.filter((entry) => !known.has(label(entry)));
  const redirected = after.filter(
    (entry) => entry.source && known.get(label(entry))?.every(({ source }) => source !== entry.source),
  );
  const list = (packages: LockedPackage[]): string =>
    listSome(
      unique(packages.map(label)).map((name) => shorten(name, 200)),
      NAMED_PACKAGES,
    );
  if (added.length > 0) return `adds ${list(added)} to the lock file ${path}`;
  return redirected.length > 0 ? `changes the source of ${list(redirected)} in the lock file ${path}` : undefined;
}

function label({ name, version }: LockedPackage): string {
  return version ? `${name}@${version}` : name;
}
