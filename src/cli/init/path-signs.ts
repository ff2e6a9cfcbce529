import { isCompanionPath, isSourcePath, isTestPath } from '../../model/path-kinds.ts';
import { isWithin, parentsOf } from '../../model/paths.ts';
import { unique } from '../../model/text.ts';

const MAX_PRIVATE_FOLDERS = 20;
const MAX_PLACES = 3;

const OTHERS_CODE = /(^|\/)(node_modules|vendor|third[-_]party|\.?venv|site-packages)\//;
const PRIVATE_FOLDER =
  /(^|\/)[._]?(private|confidential|secrets?|credentials|customers?|patients?|payroll|pii|((db|sql)[-_])?(dumps?|backups?)|(customer|client|user|prod|production)[-_]?data)$/i;

const RISKY_NAMES = {
  migrations: /^(migrations?|migrate|alembic|flyway|liquibase|prisma|drizzle)$/i,
  auth: /^(o?auth[nz2]?|authentication|authori[sz]ation|login|passwords?|permissions)$/i,
  payments: /^(payments?|billing|checkout|invoices?|invoicing|refunds?|stripe|paypal)$/i,
};
export type RiskKind = keyof typeof RISKY_NAMES;

export interface RiskSign {
  kind: RiskKind;
  /** Files, and folders with a slash at the end. */
  places: string[];
}

/** A folder of code, such as `src/customers`, is left out: the builder could not work on it. */
export function findPrivateFolders(paths: readonly string[]): string[] {
  const own = paths.filter(isOwn);
  const withCode = new Set(own.filter(isApplicationCode).flatMap(parentsOf));
  const folders = own.flatMap(
    (path) => parentsOf(path).find((folder) => PRIVATE_FOLDER.test(folder) && !withCode.has(folder)) ?? [],
  );
  return unique(folders).sort().slice(0, MAX_PRIVATE_FOLDERS);
}

export function findRiskSigns(paths: readonly string[], privateFolders: readonly string[]): RiskSign[] {
  const candidates = paths.filter(
    (path) => isOwn(path) && !isCompanionPath(path) && !privateFolders.some((folder) => isWithin(path, folder)),
  );
  return (Object.keys(RISKY_NAMES) as RiskKind[]).flatMap((kind) => {
    const places = unique(candidates.flatMap((path) => placeNamed(RISKY_NAMES[kind], path) ?? []));
    return places.length > 0 ? { kind, places: places.sort().slice(0, MAX_PLACES) } : [];
  });
}

function placeNamed(name: RegExp, path: string): string | undefined {
  const parts = path.split('/');
  const folder = parts.slice(0, -1).findIndex((part) => name.test(part));
  if (folder >= 0) return `${parts.slice(0, folder + 1).join('/')}/`;
  return isSourcePath(path) && name.test(parts.at(-1)?.split('.')[0] ?? '') ? path : undefined;
}

function isOwn(path: string): boolean {
  return !OTHERS_CODE.test(path) && !isTestPath(path);
}

/** Templates count. SQL and shell scripts do not, since dumps and backups come with those. */
function isApplicationCode(path: string): boolean {
  return /\.(vue|svelte|astro|erb|html|twig|cshtml)$/i.test(path) || (isSourcePath(path) && !/\.(sql|sh)$/i.test(path));
}
