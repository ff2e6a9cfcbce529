import type { Contract } from '../model/contract.ts';
import { LappingError } from '../model/error.ts';
import { checksIn } from './done-when.ts';
import { FENCE, LIST_ITEM, splitSections } from './sections.ts';

export function parseContract(markdown: string, file: string): Contract {
  const lines = splitSections(markdown);
  const goal = lines.goal
    .map((line) => line.replace(/^> ?/, ''))
    .join('\n')
    .trim();
  if (!goal) {
    throw new LappingError(
      `The contract ${file} has no Goal.`,
      'Add a heading "## Goal" with a sentence on what the change is for.',
    );
  }
  const contract = {
    goal,
    inScope: items(lines.inScope),
    nonGoals: items(lines.nonGoals),
    doneWhen: items(lines.doneWhen),
  };
  // A mistake in a check's options should show now, not after a review has been paid for.
  checksIn(contract);
  return contract;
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
      const isPath = /^`[^`]+`$|^\S*\/\S*$/.test(above);
      found.push(`${above}${isPath ? ' - ' : ' '}${line.trim()}`);
      continue;
    }
    isInList = item !== undefined;
    found.push((item ?? line).trim());
  }
  return found.filter(Boolean);
}
