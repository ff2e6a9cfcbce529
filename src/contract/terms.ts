import type { Contract } from '../model/contract.ts';

/** The paths, folders and globs that a list item names, or none when it is prose. */
export function pathsInItem(item: string): string[] {
  // "`src/a.ts`, `src/b.ts` (the parser)" names paths. "Renaming `foo`" and "`foo` stays slow" do not.
  const quoted = /^((?:`[^`]+`(?:,? and |, ?| )?)+)\s*(?:$|[(:–—-])/.exec(item)?.[1];
  const bare = /^(\S+?)(?:$|:? +[(–—-]|: )/.exec(item)?.[1];
  const isPathLike = bare !== undefined && (bare === item || /[/*\\]|\.\w/.test(bare));
  const written = quoted ? [...quoted.matchAll(/`([^`]+)`/g)].map(([, path = '']) => path) : isPathLike ? [bare] : [];
  return written.filter((path) => !path.startsWith('$ ')).map((path) => path.replace(/\\(?![[\]()*?{}])/g, '/'));
}

export function pathsIn(items: readonly string[]): string[] {
  return items.flatMap(pathsInItem);
}

function commandInItem(item: string): string | undefined {
  return /`\$ +([^`]+)`/.exec(item)?.[1]?.trim() ?? /^\$ +(.+)$/.exec(item)?.[1];
}

/** The Done when items that are run as checks. */
export function commandsIn(contract: Contract): string[] {
  return contract.doneWhen.flatMap((item) => commandInItem(item) ?? []);
}

/** A contract that the user did not write can neither widen the gate nor run anything. */
export function withoutPowers(contract: Contract): Contract {
  const oneLine = (items: string[]): string[] => items.map((item) => item.replace(/\s+/g, ' ').trim()).filter(Boolean);
  return {
    goal: contract.goal,
    inScope: oneLine(contract.inScope).filter((item) => pathsInItem(item).length === 0),
    nonGoals: oneLine(contract.nonGoals),
    doneWhen: oneLine(contract.doneWhen).filter((item) => commandInItem(item) === undefined),
  };
}

export function widen(contract: Contract, paths: readonly string[]): Contract {
  return { ...contract, inScope: [...contract.inScope, ...paths.map((path) => `\`${path}\``)] };
}
