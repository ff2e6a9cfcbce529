import { matchPaths } from '../../model/paths.ts';
import type { RunState } from '../../model/state.ts';

const WITHHELD = "(Its output is withheld: it names a file that is private, or the owner's own uncommitted work.)";

/** A check can read every file in the owner's tree, and quotes those that it complains of. */
export function outputForAgents({ plan, frozen }: RunState, output: string): string {
  const { private: hidden = [], ownWork = [] } = frozen?.setAside ?? {};
  const paths = new Set([...hidden, ...ownWork.filter((path) => !frozen?.change.paths.includes(path))]);
  const isPrivate = matchPaths(plan.private, { anywhere: true, ignoreCase: true });
  const named = (output.match(/[^\s:'"`(),]+/g) ?? []).flatMap((word) => {
    const parts = word.split('/').filter(Boolean);
    return /[./]/.test(word) ? parts.map((_, start) => parts.slice(start).join('/')) : [];
  });
  return named.some((path) => paths.has(path) || isPrivate(path)) ? WITHHELD : output;
}
