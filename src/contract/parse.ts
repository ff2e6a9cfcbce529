import type { Contract } from '../model/contract.ts';
import { LappingError } from '../model/error.ts';
import { checksIn } from './done-when.ts';
import { FENCE, LIST_ITEM, splitSections } from './sections.ts';
import { isOverlong, LONGEST_PATH, pathsIn } from './terms.ts';

const MAX_LINES = 20_000;

export function parseContract(markdown: string, file: string): Contract {
  const shorter = 'Check that it is your contract, and use folders or globs in place of long lists.';
  if (markdown.split(/\r\n?|\n/, MAX_LINES + 1).length > MAX_LINES)
    throw new LappingError(`The contract ${file} is longer than the limit of ${MAX_LINES} lines.`, shorter);
  const contract = readContract(markdown);
  if (!contract.goal) {
    throw new LappingError(
      `The contract ${file} has no Goal.`,
      'Add a heading "## Goal" with a sentence on what the change is for.',
    );
  }
  const paths = pathsIn([...contract.inScope, ...contract.nonGoals]);
  if (paths.length > MAX_LINES)
    throw new LappingError(`The contract ${file} names more than the limit of ${MAX_LINES} paths.`, shorter);
  if (paths.some(isOverlong))
    throw new LappingError(
      `A path in the contract ${file} is longer than the limit of ${LONGEST_PATH} characters.`,
      shorter,
    );
  // A mistake in a check's options should show now, not after a review has been paid for.
  checksIn(contract);
  return contract;
}

/** What the text says, unchecked. */
export function readContract(markdown: string): Contract {
  const lines = splitSections(markdown);
  return {
    goal: lines.goal
      .map((line) => line.replace(/^> ?/, ''))
      .join('\n')
      .trim(),
    inScope: items(lines.inScope),
    nonGoals: items(lines.nonGoals),
    doneWhen: items(lines.doneWhen),
  };
}

/** One entry for each list item or line of prose. An indented line continues the list item above it. */
function items(lines: readonly string[]): string[] {
  const found: string[] = [];
  let isInList = false;
  for (const line of lines.filter((text) => text.trim() && !FENCE.test(text))) {
    const item = LIST_ITEM.exec(line)?.[1];
    if (item === undefined && isInList && /^\s/.test(line)) {
      const above = found.pop() ?? '';
      // A remark under a path must not turn it into prose.
      const isPath = !isOverlong(above) && /^`[^`]+`$|^[^\s/]*\/\S*$/.test(above);
      found.push(`${above}${isPath ? ' - ' : ' '}${line.trim()}`);
      continue;
    }
    isInList = item !== undefined;
    found.push((item ?? line).trim());
  }
  return found.filter(Boolean);
}
