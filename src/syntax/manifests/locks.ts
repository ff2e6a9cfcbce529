import { parse } from 'smol-toml';
import { type LockedPackage, versionOf } from './manifest.ts';
import { readBunLock, readPackageLock, readPnpmLock, readYarnLock } from './npm-locks.ts';
import { normalizeName } from './requirements.ts';
import { entriesAt, listAt, textAt, valueAt } from './tables.ts';

/** By file name. Each reader throws on text that it cannot read. */
export const LOCK_READERS: ReadonlyMap<string, (text: string) => LockedPackage[]> = new Map([
  ['package-lock.json', readPackageLock],
  ['npm-shrinkwrap.json', readPackageLock],
  ['yarn.lock', readYarnLock],
  ['pnpm-lock.yaml', readPnpmLock],
  ['bun.lock', readBunLock],
  ['poetry.lock', readPythonLock],
  ['uv.lock', readPythonLock],
  ['pdm.lock', readPythonLock],
  ['Pipfile.lock', readPipfileLock],
  ['go.sum', readGoSum],
  ['Cargo.lock', readCargoLock],
  ['gradle.lockfile', readGradleLock],
  ['Gemfile.lock', readGemfileLock],
]);

function readPythonLock(text: string): LockedPackage[] {
  return listAt(parse(text), 'package').map((entry) => {
    const isOwn = ['editable', 'virtual'].some((key) => valueAt(entry, 'source', key) !== undefined);
    const files = [valueAt(entry, 'sdist'), ...listAt(entry, 'wheels'), ...listAt(entry, 'files')];
    // Wheels for more platforms arrive over time, so only their hosts tell of a new source.
    const hosts = new Set(files.flatMap((file) => textAt(file, 'url').split('/')[2] ?? []));
    const origin = entriesAt(entry, 'source').map(([, value]) => String(value));
    return {
      name: normalizeName(textAt(entry, 'name')),
      version: isOwn ? '' : textAt(entry, 'version'),
      source: [...origin, textAt(entry, 'git'), textAt(entry, 'revision'), ...hosts].sort().join(' ').trim(),
    };
  });
}

function readPipfileLock(text: string): LockedPackage[] {
  return entriesAt(JSON.parse(text))
    .flatMap(([section, packages]) => (section === '_meta' ? [] : entriesAt(packages)))
    .map(([name, entry]) => ({
      name: normalizeName(name),
      version: textAt(entry, 'version').replace(/^==/, ''),
      source: versionOf(entry),
    }));
}

function readCargoLock(text: string): LockedPackage[] {
  return listAt(parse(text), 'package').map((entry) => {
    // Only the workspace's own crates have no source.
    const source = textAt(entry, 'source');
    return { name: textAt(entry, 'name'), version: source && textAt(entry, 'version'), source };
  });
}

function readLines(text: string, pattern: RegExp): LockedPackage[] {
  return text
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line && !/^(#|empty=)/.test(line))
    .map((line) => {
      const [, name, version] = pattern.exec(line) ?? [];
      if (!name || !version) throw new SyntaxError('expected a package and its version');
      return { name, version, source: '' };
    });
}

function readGoSum(text: string): LockedPackage[] {
  return readLines(text, /^(\S+) ([^\s/]+)(?:\/go\.mod)? h\d:/);
}

function readGradleLock(text: string): LockedPackage[] {
  return readLines(text, /^([^:]+:[^:]+):([^=]+)=/);
}

function readGemfileLock(text: string): LockedPackage[] {
  const packages: LockedPackage[] = [];
  let [section, source] = ['', ''];
  for (const line of text.split('\n')) {
    // A platform may follow the version, after a hyphen.
    const [, name, version = ''] = /^ {4}(\S+) \(([^)-]+)/.exec(line) ?? [];
    if (/^\S/.test(line)) [section, source] = [line.trim(), ''];
    else if (/^ {2}(remote|revision):/.test(line)) source += line;
    else if (name) packages.push({ name, version: section === 'PATH' ? '' : version, source });
    if (!/^[A-Z ]*$/.test(section)) throw new SyntaxError('expected the heading of a section');
  }
  return packages;
}
