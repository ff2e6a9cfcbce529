import { type ParseError, parse as parseJsonc } from 'jsonc-parser';
import { type LockedPackage, unquote } from './manifest.ts';
import { entriesAt, listAt, textAt, valueAt } from './tables.ts';

const INSTALLED = 'node_modules/';

export function readPackageLock(text: string): LockedPackage[] {
  const root: unknown = JSON.parse(text);
  const locked = (name: string, entry: unknown): LockedPackage => ({
    name: textAt(entry, 'name') || name,
    version: textAt(entry, 'version'),
    source: textAt(entry, 'resolved'),
  });
  // The other keys are the project and its workspaces.
  const packages = entriesAt(root, 'packages').flatMap(([key, entry]) =>
    key.includes(INSTALLED) ? locked(key.slice(key.lastIndexOf(INSTALLED) + INSTALLED.length), entry) : [],
  );
  const nested = entriesAt(root, 'dependencies');
  for (const [name, entry] of nested) {
    packages.push(locked(name, entry));
    for (const inner of entriesAt(entry, 'dependencies')) nested.push(inner);
  }
  return packages;
}

/** `@scope/name@1.0.0` as its two halves. */
function splitLocator(locator: string): LockedPackage {
  const at = locator.indexOf('@', 1);
  if (at < 0) return { name: locator, version: '', source: '' };
  const version = locator.slice(at + 1);
  return { name: locator.slice(0, at), version: version.startsWith('workspace:') ? '' : version, source: '' };
}

/** Reads both Yarn 1's own format and the YAML of later versions. */
export function readYarnLock(text: string): LockedPackage[] {
  const packages: LockedPackage[] = [];
  for (const line of text.split('\n').map((written) => written.trimEnd())) {
    const [, key, value = ''] = /^ {2}(version|resolved|resolution):? (.*)/.exec(line) ?? [];
    const current = packages.at(-1);
    if (/^[^\s#]/.test(line)) {
      if (!line.endsWith(':')) throw new SyntaxError('expected the heading of a package');
      packages.push({ ...splitLocator(unquote(line.slice(0, -1))), version: '' });
    } else if (current && key === 'version') current.version = unquote(value);
    else if (current && key) current.source = unquote(value).replace(/(\.tgz)#\w+$/, '$1');
  }
  return packages
    .filter(({ name }) => name !== '__metadata')
    .map((entry) => (entry.source.includes('@workspace:') ? { ...entry, version: '' } : entry));
}

export function readPnpmLock(text: string): LockedPackage[] {
  const format = /^lockfileVersion: ['"]?(\d+)/m.exec(text)?.[1];
  if (!format) throw new SyntaxError('expected a lockfileVersion');
  const packages: LockedPackage[] = [];
  let section = '';
  for (const line of text.split('\n')) {
    const current = packages.at(-1);
    if (/^[^\s#]/.test(line)) section = line.trim();
    else if (section !== 'packages:') continue;
    else if (/^ {2}[^\s#]/.test(line)) {
      // Peers follow the version: in brackets, or after an underscore up to format 5.
      const [key = ''] = unquote(line.trim().replace(/:( \{\})?$/, ''))
        .replace(/^\//, '')
        .split('(');
      packages.push(splitLocator(Number(format) > 5 ? key : key.replace(/\/(\d+\.[^/_]*)(_[^/]*)?$/, '@$1')));
    } else if (current) {
      for (const [, source] of line.matchAll(/\b(?:tarball|repo|commit): ([^\s,}]+)/g)) current.source += source;
    }
  }
  return packages;
}

export function readBunLock(text: string): LockedPackage[] {
  const errors: ParseError[] = [];
  const root: unknown = parseJsonc(text, errors, { allowTrailingComma: true });
  if (errors.length > 0) throw new SyntaxError('expected JSON');
  return entriesAt(valueAt(root, 'packages')).map(([, entry]) => {
    const [locator, registry] = listAt(entry);
    return { ...splitLocator(textAt(locator)), source: textAt(registry) };
  });
}
