import { FILE_MODES } from '../model/change.ts';
import { isCredentialPath, isVendorSetupPath, SETTINGS_FILE } from '../model/path-kinds.ts';

/** One path of a fix, with what the repository says about it. A rename is its two paths. */
export interface TouchedPath {
  path: string;
  modeBefore: string | undefined;
  isIgnored: boolean;
  isPrivate: boolean;
  hasFilter: boolean;
  /** Tracked but withheld from the copy, or inside a submodule. */
  isOutOfReach: boolean;
  isEncodingDamaged: boolean;
}

/** Why no fix may touch a path, whatever the user widens. Undefined when the fix is admissible. */
export function refusalOf(paths: readonly TouchedPath[], steeringFiles: readonly string[]): string | undefined {
  for (const touched of paths) {
    const reason = whyRefused(touched, steeringFiles);
    if (reason) return `it touches ${touched.path}, ${reason}`;
  }
  return undefined;
}

function whyRefused(touched: TouchedPath, steeringFiles: readonly string[]): string | undefined {
  const { path, modeBefore } = touched;
  if (path.split('/').some((part) => ['', '.', '..'].includes(part)) || /[\0\uFFFD]/.test(path))
    return 'which is no path in the repository';
  if (/(^|\/)\.git(ignore|attributes|modules)?(\/|$)/i.test(path)) return 'which tells git what to store';
  if (path.toLowerCase() === SETTINGS_FILE || steeringFiles.includes(path)) return 'which steers lapping itself';
  if (isVendorSetupPath(path)) return 'which configures a coding agent';
  if (touched.isPrivate || (!modeBefore && isCredentialPath(path))) return 'which is private';
  if (touched.isIgnored && !modeBefore) return 'which is ignored';
  if (touched.hasFilter) return 'which goes through a git filter';
  if (touched.isOutOfReach || modeBefore === FILE_MODES.submodule)
    return 'which is not checked out, or was withheld from the fixer';
  return touched.isEncodingDamaged ? 'and damages its encoding' : undefined;
}
