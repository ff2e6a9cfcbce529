import { posix } from 'node:path';
import { parentsOf } from '../../model/paths.ts';
import { sha256, withoutBom } from '../../model/text.ts';
import { isTestDataPath } from '../test-data.ts';
import { readCargoToml } from './cargo.ts';
import { readGoMod } from './go.ts';
import { readGradleProperties, readGradleScript, readVersionCatalog } from './gradle.ts';
import { LOCK_READERS } from './locks.ts';
import type { Dependency, LockedPackage, Manifest } from './manifest.ts';
import { readPom } from './maven.ts';
import { readComposerJson, readPackageJson, readPnpmWorkspace } from './npm.ts';
import { readPipfile, readPyproject, readSetupCfg, readSetupPy } from './python.ts';
import { REQUIREMENTS_FILE, readRequirementsFile } from './requirements.ts';
import { readGemfile } from './ruby.ts';

export type Ecosystem = 'npm' | 'python' | 'go' | 'cargo' | 'maven' | 'gradle' | 'ruby' | 'composer';

/** Where one file may set the versions of another, so that all have to be read together. */
export const SHARES_VARIABLES: ReadonlySet<Ecosystem> = new Set(['maven', 'gradle']);

const FORMATS: [RegExp, Ecosystem, (text: string, path: string) => Manifest][] = [
  [/(^|\/)package\.json$/, 'npm', readPackageJson],
  [/(^|\/)pnpm-workspace\.yaml$/, 'npm', readPnpmWorkspace],
  [/(^|\/)pyproject\.toml$/, 'python', readPyproject],
  [/(^|\/)Pipfile$/, 'python', readPipfile],
  [/(^|\/)setup\.py$/, 'python', readSetupPy],
  [/(^|\/)setup\.cfg$/, 'python', readSetupCfg],
  [REQUIREMENTS_FILE, 'python', readRequirementsFile],
  [/(^|\/)go\.(mod|work)$/, 'go', readGoMod],
  [/(^|\/)Cargo\.toml$/, 'cargo', readCargoToml],
  [/(^|\/)pom\.xml$/, 'maven', readPom],
  [/\.gradle(\.kts)?$/, 'gradle', readGradleScript],
  [/(^|\/)gradle\.properties$/, 'gradle', readGradleProperties],
  [/\.versions\.toml$/, 'gradle', readVersionCatalog],
  [/(^|\/)(Gemfile|gems\.rb)$|\.(gemspec|gemfile)$/, 'ruby', readGemfile],
  [/(^|\/)composer\.json$/, 'composer', readComposerJson],
];

export function ecosystemOf(path: string): Ecosystem | undefined {
  return isTestDataPath(path) ? undefined : FORMATS.find(([pattern]) => pattern.test(path))?.[1];
}

/** The readers throw on broken text, and the libraries behind them on text that is nested too deeply. */
function attempt<Result>(text: string, read: (text: string) => Result | undefined): Result | undefined {
  try {
    return read(withoutBom(text).replace(/\r\n?/g, '\n'));
  } catch {
    return undefined;
  }
}

/** Undefined when the format is unknown or the text is broken. */
export function readLock(path: string, text: string): LockedPackage[] | undefined {
  return attempt(text, (clean) => LOCK_READERS.get(posix.basename(path))?.(clean));
}

/** The dependencies of one ecosystem's manifests, with variables resolved. Unreadable files are left out. */
export function readManifests(texts: ReadonlyMap<string, string>): Map<string, Dependency[]> {
  const manifests = new Map<string, Manifest>();
  for (const [path, text] of texts) {
    const manifest = attempt(text, (clean) => FORMATS.find(([pattern]) => pattern.test(path))?.[2](clean, path));
    if (manifest) manifests.set(path, manifest);
  }
  const modules = new Map([...manifests.values()].map(({ module }) => [module?.name, module?.version]));
  return new Map(
    [...manifests].map(([path, { dependencies }]) => {
      const scopes = scopesOf(path, manifests);
      const resolved = dependencies.map((dependency) => {
        const isSibling = modules.get(dependency.name) === dependency.version;
        return { ...dependency, version: isSibling ? "the project's version" : resolve(dependency.version, scopes) };
      });
      return [path, resolved];
    }),
  );
}

/** Where a file's variables are looked up: in itself, then upwards from its folder, then anywhere. */
function scopesOf(path: string, manifests: ReadonlyMap<string, Manifest>): Map<string, string>[] {
  const folders = ['.', ...parentsOf(path)];
  const nearness = (other: string): number => (other === path ? folders.length : folders.indexOf(posix.dirname(other)));
  return [...manifests]
    .flatMap(([other, { variables }]) => (variables?.size ? { variables, rank: nearness(other) } : []))
    .sort((first, second) => second.rank - first.rank)
    .map(({ variables }) => variables);
}

const LONGEST_VERSION = 1000;
const DEEPEST_VARIABLE = 5;

function resolve(version: string, scopes: readonly Map<string, string>[]): string {
  let resolved = version;
  // Variables may refer to each other in a circle, or grow at each step.
  for (let depth = 0; depth < DEEPEST_VARIABLE && resolved.length < LONGEST_VERSION; depth += 1)
    resolved = resolved.replace(/\$\{([^${}]+)\}/g, (written, name: string) => {
      const value = scopes.find((scope) => scope.has(name))?.get(name) ?? written;
      // The hash stands in for a long value, so that a change to it still shows.
      return value.length > LONGEST_VERSION ? sha256(value) : value;
    });
  return resolved;
}
