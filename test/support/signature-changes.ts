import { judgeSignatures } from '../../src/gate/signatures.ts';
import { versionsOf } from './source-tree.ts';

/** A ruling in short: `adds Client.Send`, `unchecked a.go`. */
export async function signatureChanges(base, fix, change) {
  const { breaches, unchecked } = await judgeSignatures(versionsOf(base, fix, change));
  return [
    ...breaches.map(({ reason }) => reason.replace(/ the public (name|signature of)| in \S+$/g, '')),
    ...unchecked.map((path) => `unchecked ${path}`),
  ].sort();
}

/** For a project of one file. */
export function signatureChangesIn(path, before, after) {
  return signatureChanges({ [path]: before }, { [path]: after });
}
