import { judgeSignatures } from '../../src/gate/signatures.ts';
import { versionsOf } from '../support/source-tree.ts';

/** A fix's breaches in brief, such as `changes parse`, followed by the files that could not be checked. */
export async function rulingOn(base, fix, change = {}) {
  const { breaches, unchecked } = await judgeSignatures(versionsOf(base, fix, change));
  const brief = breaches.map(({ reason }) => reason.replace(/the public (signature of|name) (.*) in \S+$/, '$2'));
  return [...brief.sort(), ...unchecked.map((path) => `unchecked ${path}`)];
}

/** For a project of one file. */
export function rulingOnEdit(path, before, after) {
  return rulingOn({ [path]: before }, { [path]: after });
}
