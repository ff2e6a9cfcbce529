import { FILE_MODES } from '../model/change.ts';
import { isCredentialPath, SETTINGS_FILE } from '../model/path-kinds.ts';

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
  isVendorSetup: boolean;
}

export interface Refusal {
  reason: string;
  /** The patch holds nothing that must not be stored, so the user can be given it. */
  mayBeKept: boolean;
}

/** Why no fix may touch these paths, whatever the user widens. Undefined when the fix is admissible. */
export function refusalOf(paths: readonly TouchedPath[], steeringFiles: readonly string[]): Refusal | undefined {
  const first = (why: (touched: TouchedPath) => string | undefined): string | undefined => {
    const touched = paths.find(why);
    return touched && `it touches ${touched.path}, ${why(touched)}`;
  };
  const unstorable = first(whyNotStored);
  const reason = unstorable ?? first((touched) => whySteering(touched, steeringFiles));
  return reason === undefined ? undefined : { reason, mayBeKept: unstorable === undefined };
}

function whyNotStored(touched: TouchedPath): string | undefined {
  const { path, modeBefore } = touched;
  if (path.split('/').some((part) => ['', '.', '..', '.git'].includes(part.toLowerCase())) || /[\0\uFFFD]/.test(path))
    return 'which is no path in the repository';
  if (touched.isPrivate || (!modeBefore && isCredentialPath(path))) return 'which is private';
  if (touched.isIgnored && !modeBefore) return 'which is ignored';
  if (touched.hasFilter) return 'which goes through a git filter';
  if (touched.isOutOfReach || modeBefore === FILE_MODES.submodule)
    return 'which is not checked out, or was withheld from the fixer';
  return touched.isEncodingDamaged ? 'and damages its encoding' : undefined;
}

function whySteering({ path, isVendorSetup }: TouchedPath, steeringFiles: readonly string[]): string | undefined {
  if (/(^|\/)\.git(ignore|attributes|modules)(\/|$)/i.test(path)) return 'which tells git what to store';
  if (path.toLowerCase() === SETTINGS_FILE || steeringFiles.includes(path)) return 'which steers lapping itself';
  return isVendorSetup ? 'which configures a coding agent' : undefined;
}
