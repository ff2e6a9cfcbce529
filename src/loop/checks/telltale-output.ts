import { join, posix } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { isOverlong } from '../../contract/terms.ts';
import { unique } from '../../model/text.ts';
import { lstatIfPresent } from '../../process/files.ts';
import type { Run } from '../run.ts';

const WORD = /[^\s:'"`(),]+/g;

interface Place {
  /** Where the program ran: the owner's tree, or a fresh copy, which holds none of their uncommitted work. */
  root: string;
  cwd?: string;
}

/** A check or a hook can read any file, and quotes those that it complains of. Output that names a hidden one goes to no agent. */
export function namesHiddenFile(run: Run, output: string, { root, cwd = '.' }: Place): boolean {
  const { isPrivate } = run.filter();
  const { ownWork = [], private: hidden } = run.frozen.setAside;
  const known = new Set([...hidden, ...(root === run.repository.root ? ownWork : [])]);
  const text = stripVTControlCharacters(output).replaceAll(`${root}/`, ' ');
  const isHidden = (path: string): boolean =>
    !/^(\/|\.\.?(\/|$))/.test(path) && (known.has(path) || isPrivate(path)) && isFile(join(root, path));
  const words = unique(text.match(WORD) ?? []).filter((word) => !isOverlong(word));
  // A name with a space or a bracket in it is no one word.
  const odd = [...known].map((path) => posix.basename(path)).filter((name) => name.match(WORD)?.[0] !== name);
  return (
    words.some((word) =>
      [posix.normalize(word), posix.join(cwd, word)].some((path) => isHidden(path.replace(/\.$/, ''))),
    ) || odd.some((name) => text.includes(name))
  );
}

function isFile(path: string): boolean {
  try {
    return lstatIfPresent(path)?.isDirectory() === false;
  } catch {
    // Most words are no path at all, and some cannot be one.
    return false;
  }
}
