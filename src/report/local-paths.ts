import type { LocalFolders } from '../model/paths.ts';

// As `createWorkDirectory` names them. The copy inside is laid out like the repository.
const WORK_DIRECTORY = /(?<![\w.@+~/-])(?:\/[\w.@+~-]+){0,20}\/lapping-\d+-\w{12}(\/copy\/)?/g;

/** The repository's own bytes. */
const EXACT_FIELD = /^(patch|path|paths)$/;
/** About the code, in which `/app/users` can be a route even though the repository lies in `/app`. */
const CODE_FIELD = /^(claim|evidence|fix|goal|inScope|nonGoals|text)$/;

/** The report as it may be posted or uploaded: messages and output do not tell where things lie on this machine. */
export function withoutLocalPaths<Shown>(report: Shown, folders: LocalFolders): Shown {
  const replacements = folders
    .filter(([path]) => path.length > 1)
    .toSorted(([first], [second]) => second.length - first.length)
    .map(([path, name]) => ({
      pattern: new RegExp(`(?<![\\w.~-])${path.replace(/[^\w/]/g, '\\$&')}(/|(?![\\w-]|\\.\\w))`, 'g'),
      name,
      isDistinctive: path.lastIndexOf('/') > 0,
    }));
  const clean = (text: string, field: string): string =>
    replacements
      .filter(({ isDistinctive }) => isDistinctive || !CODE_FIELD.test(field))
      .reduce(
        (cleaned, { pattern, name }) =>
          cleaned.replace(pattern, (_, slash) => (name === '.' && slash ? '' : name + slash)),
        text.replace(WORK_DIRECTORY, (_, inCopy) => (inCopy ? '' : '(work directory)')),
      );
  const visit = (value: unknown, field: string): unknown => {
    if (EXACT_FIELD.test(field)) return value;
    if (typeof value === 'string') return clean(value, field);
    if (Array.isArray(value)) return value.map((item) => visit(item, field));
    if (typeof value !== 'object' || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, visit(part, key)]));
  };
  return visit(report, '') as Shown;
}
