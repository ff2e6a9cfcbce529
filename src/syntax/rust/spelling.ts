import { unique } from '../../model/text.ts';
import type { Target } from './names.ts';

/** Known by these names without an import, or derived by them. */
const PRELUDE = new Set(
  `Box Vec String Option ToString ToOwned Clone Copy Send Sync Sized Unpin Drop Fn FnMut FnOnce AsRef AsMut From Into
  TryFrom TryInto Default Iterator IntoIterator FromIterator Extend DoubleEndedIterator ExactSizeIterator Eq PartialEq
  Ord PartialOrd Debug Hash Future`.split(/\s+/),
);

/** A path by what it leads to, so that it does not matter how it was imported. */
export function spellTargets(targets: readonly Target[]): string {
  return unique(targets.map(spellTarget)).sort().join('|');
}

function spellTarget(target: Target): string {
  if (!('path' in target)) return target.binding?.name ?? '';
  const [crate = '', ...rest] = target.path;
  const name = rest.pop();
  if (name === undefined) return crate;
  // A crate offers one type by several paths, so the middle is dropped.
  if (!/^(std|core|alloc)$/.test(crate)) return `${crate}::${name}`;
  // But `std` has several types of one name: `fmt::Result`, `io::Result`.
  const area = rest.slice(0, 1);
  return PRELUDE.has(name) || `${area}::${name}` === 'result::Result' ? name : ['std', ...area, name].join('::');
}

/** Writes out the two aliases of `Result` that `std` has, since code uses them and their long forms alike. */
export function expandResults(spelled: string): string {
  const open: boolean[] = [];
  return spelled.replace(/std::fmt::Result\b|std::io::Result <|(?<= )[<>]/g, (token) => {
    if (token === 'std::fmt::Result') return 'Result < ( ) , std::fmt::Error >';
    if (token === '>') return open.pop() ? ', std::io::Error >' : token;
    open.push(token !== '<');
    return token === '<' ? token : 'Result <';
  });
}

/** A spelled type as a person would write it. */
export function forReading(spelled: string): string {
  return spelled.replace(/ (?=[<>,;)\]])|(?<=[<(&[]) /g, '').replace(/\$(\d+)/g, 'T$1');
}
