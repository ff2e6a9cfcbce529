import type { Contract, ContractSource } from '../model/contract.ts';
import { count, listSome, plainLine, shorten } from '../model/text.ts';
import { splitSections } from './sections.ts';

const SOURCE_WORDS: Record<ContractSource, string> = {
  file: 'from --contract',
  goal: 'from --goal',
  'earlier-run': 'from an earlier run on this change',
  commits: 'from the commit messages',
  issue: 'from the linked issue',
  'pull-request': 'from the pull request',
  draft: 'drafted by a model',
  asked: 'as you gave it',
  requirement: 'from the requirement',
  plan: "from the plan's step",
};

export function describeSource(source: ContractSource): string {
  return SOURCE_WORDS[source];
}

/** Markdown that `--contract` reads back as the same contract. */
export function renderContract({ goal, inScope, nonGoals, doneWhen }: Contract): string {
  const list = (items: string[]): string =>
    items.map((item) => `\n- ${item}`).join('') + (items.length > 0 ? '\n' : '');
  // Quoted where a line of the goal could be read back as a heading, a label or a fence.
  const isPlain =
    !/<!--|^[^\S\n\r\u2028\u2029]*(>|```|~~~)/m.test(goal) &&
    splitSections(`## Goal\n${goal}`).goal.join('\n') === goal;
  return [
    `## Goal\n\n${isPlain ? goal : goal.replace(/^|(?<=\n|\r(?!\n))/g, '> ')}\n`,
    `## In scope\n${list(inScope)}`,
    `## Non-goals\n${list(nonGoals)}`,
    `## Done when\n${list(doneWhen)}`,
  ].join('\n');
}

/** The contract in three to five lines. */
export function stateBack(contract: Contract, source: ContractSource, changedFiles: readonly string[]): string[] {
  const changed = `${count(changedFiles.length, 'changed file')} (${listSome(changedFiles, 3)})`;
  const lines = [
    `Goal: ${contract.goal}`,
    `In scope: ${[changed, ...contract.inScope].join('; ')}`,
    `Non-goals: ${contract.nonGoals.join('; ') || 'none named'}`,
    `Done when: ${contract.doneWhen.join('; ') || 'the goal is met and no finding is open'}`,
  ];
  return [`Contract, ${describeSource(source)}`, ...lines.map((line) => `  ${shorten(plainLine(line), 200)}`)];
}

/** For a build, where nothing has changed yet and each criterion deserves a line. */
export function stateCriteria({ goal, nonGoals, doneWhen }: Contract, source: ContractSource): string[] {
  const lines = [
    `Goal: ${goal.split('\n')[0]}`,
    ...doneWhen.map((item) => `Done when: ${item}`),
    ...(nonGoals.length > 0 ? [`Non-goals: ${nonGoals.join('; ')}`] : []),
  ];
  return [`Contract, ${describeSource(source)}`, ...lines.map((line) => `  ${shorten(plainLine(line), 200)}`)];
}
