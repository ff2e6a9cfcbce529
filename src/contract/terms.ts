import type { Contract } from '../model/contract.ts';
import { withForwardSlashes } from '../model/paths.ts';
import { describeDecider, type Widening } from '../model/widening.ts';
import { commandInItem } from './done-when.ts';
import { titleIn } from './sections.ts';

/** Compiling a longer glob takes seconds, or overflows the stack. */
export const LONGEST_PATH = 1000;

export function isOverlong(path: string): boolean {
  return path.length > LONGEST_PATH;
}

const PATH_LIKE = /[/*\\]|\.\w/;

/** "`src/`, except `src/db/`" does not mean all of `src`. */
const HAS_EXCEPTION = /[`\w/*],? \(?(except|excluding|but not|apart from|other than)\b/i;

/** The paths, folders and globs that a list item names, or none when it is prose. */
export function pathsInItem(written: string): string[] {
  if (HAS_EXCEPTION.test(written)) return [];
  // Bold type, quotes and links mark a path as backticks do. `**/a/**` is a glob.
  const item = written.replace(
    /^(?:\*\*`?([^*/`][^*`]*)`?\*\*|"([^"]+)"|\[`?([^\]`]+)`?\]\([^)]*\))(?=$|[\s:,.])/,
    (whole, ...groups) => {
      const text: string = groups[0] ?? groups[1] ?? groups[2];
      return PATH_LIKE.test(text) || whole.includes('`') ? `\`${text}\`` : whole;
    },
  );
  // "`src/a.ts`, `src/b.ts` (the parser)" names paths. "Renaming `foo`" and "`foo` stays slow" do not.
  const quoted =
    /^((?:`[^`]+`(?:,? and |, ?| )?)+)\s*(?:$|[.,;(:–—-]|(?:folders?|director(?:y|ies)|files?)(?:$|\s*[.,;(:–—-]))/.exec(
      item,
    )?.[1];
  const paths = quoted ? [...quoted.matchAll(/`([^`]+)`/g)].map(([, path = '']) => path) : barePaths(item);
  return paths.filter((path) => !path.startsWith('$ ')).map(withForwardSlashes);
}

function barePaths(item: string): string[] {
  const [head = ''] = item.split(/:? [(–—-]|: /, 1);
  const words = head
    .trim()
    .replace(/(?<=[^.])[.,;]$/, '')
    .split(/,? and |, /);
  if (words.some((word) => word === '' || /\s|:$|^(none|n\/a|\*\*[\w-]+:?\*\*)$/i.test(word))) return [];
  // "Logging and I/O" is prose: among other words, one without a slash must be in lower case.
  const isPath = (word: string): boolean =>
    word === item || (words.length === 1 ? PATH_LIKE.test(word) : /^[^A-Z]|\/|\.\w/.test(word));
  return words.every(isPath) && words.some((word) => word === item || PATH_LIKE.test(word)) ? words : [];
}

export function pathsIn(items: readonly string[]): string[] {
  return items.flatMap(pathsInItem);
}

/** A contract that the user did not write can neither widen the gate nor run anything. */
export function withoutPowers(contract: Contract): Contract {
  const oneLine = (items: string[]): string[] =>
    items.map((item) => item.replace(/\s+/g, ' ').trim()).filter((item) => item && !titleIn(`- ${item}`));
  return {
    goal: contract.goal,
    inScope: oneLine(contract.inScope).filter((item) => pathsInItem(item).length === 0),
    nonGoals: oneLine(contract.nonGoals).filter((item) => !pathsInItem(item).some(isOverlong)),
    doneWhen: oneLine(contract.doneWhen).filter((item) => commandInItem(item) === undefined),
  };
}

export function widen(contract: Contract, { paths, allowances, decidedBy }: Widening): Contract {
  const remark = decidedBy === undefined ? '' : ` - widened by ${describeDecider(decidedBy)}`;
  // A name that would be read back as a glob, or as something else, goes on the record in words.
  const items = [
    ...paths.map((path) =>
      /^\$ |[`*?\\\p{Cc}]/u.test(path) ? `Also allowed: ${JSON.stringify(path)}` : `\`${path}\``,
    ),
    ...allowances.map((allowance) => `Also allowed: ${allowance}`),
  ].map((item) => `${item}${remark}`);
  return { ...contract, inScope: [...contract.inScope, ...items.filter((item) => !contract.inScope.includes(item))] };
}
