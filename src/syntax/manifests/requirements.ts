import { posix } from 'node:path';
import { type Dependency, type Manifest, type Reach, steering } from './manifest.ts';

export const REQUIREMENTS_FILE =
  /(^|\/)(([^/]*[-_.])?(requirements|constraints)([-_.][^/]*)?|requirements\/.+)\.(txt|in)$/;
const DEVELOPMENT_NAME = /(^|[-_./])(dev|develop(ment)?|tests?|testing|docs?|lint|ci|typing|build|constraints?)[-_./]/i;

export function normalizeName(name: string): string {
  return name.toLowerCase().replace(/[-_.]+/g, '-');
}

/** Reads a PEP 508 requirement, a URL or a path. An extra brings packages of its own, so it is an entry too. */
export function readRequirement(written: string, section: string, reach: Reach): Dependency[] {
  const [requirement = ''] = written
    .trim()
    .replace(/^(-e|--editable)[\s=]*/, '')
    .split(';');
  if (!requirement || /^\.\/?(\[|$)/.test(requirement)) return [];
  const named = /^(\w[\w.-]*)\s*(?:\[([^\]]*)\]\s*)?([(<>=!~@].*)?$/s.exec(requirement.trim());
  if (!named) {
    const egg = /[#&]egg=([\w.-]+)/.exec(requirement)?.[1];
    return [{ name: egg ? normalizeName(egg) : requirement, version: egg ? requirement : '', section, reach }];
  }
  const [, name = '', extras = '', specifiers = ''] = named;
  const version = specifiers
    .replace(/[\s()]/g, '')
    .split(',')
    .filter(Boolean)
    .sort()
    .join(',');
  return withExtras({ name: normalizeName(name), version, section, reach }, extras.split(','));
}

export function withExtras(dependency: Dependency, extras: readonly string[]): Dependency[] {
  const names = extras.map((extra) => normalizeName(extra.trim())).filter(Boolean);
  return [dependency, ...names.map((extra) => ({ ...dependency, name: `${dependency.name}[${extra}]`, version: '' }))];
}

export function readRequirementsFile(text: string, path: string): Manifest {
  const reach = DEVELOPMENT_NAME.test(path) ? 'development' : 'runtime';
  const lines = text.split('\n').map((line) => line.replace(/(^|\s)#.*/s, ''));
  const dependencies = lines
    .join('\n')
    .replaceAll('\\\n', ' ')
    .split('\n')
    .flatMap((written) => {
      const line = written.trim();
      const source = /^(?:-[if]|--(?:extra-)?index-url|--find-links)[\s=]*(\S+)/.exec(line)?.[1];
      if (source) return steering(`source ${source}`);
      const included = /^(?:-r|--requirement)[\s=]*(\S+)/.exec(line)?.[1];
      // A list under a usual name is judged itself, but any other could hold anything.
      if (included && (included.includes('://') || !REQUIREMENTS_FILE.test(posix.join(path, '..', included))))
        return steering(`list ${included}`);
      if (/^-(?!e|-editable)/.test(line)) return [];
      return readRequirement(line.replace(/\s--.*/s, ''), '', reach);
    });
  return { dependencies };
}
