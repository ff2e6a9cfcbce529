// What the author does. Each history starts with the change committed on a branch, and both sides play every step of it.

export const HISTORIES = [
  { name: 'a clean change', planted: [], steps: ['finish'] },
  { name: 'two defects that the cheap pass sees', planted: ['offByOne', 'missingAwait'], steps: ['finish'] },
  { name: 'a defect that it does not see', planted: ['sharedState'], steps: ['finish'] },
  { name: 'a defect for each reviewer', planted: ['offByOne', 'sharedState', 'rounding'], steps: ['finish'] },
  { name: 'a rule match', planted: ['evaluation'], steps: ['finish'] },
  { name: 'a false alarm that all repeat', planted: ['falseAlarm'], steps: ['finish'] },
  { name: 'review, then finish: clean', planted: [], steps: ['review', 'finish'] },
  { name: 'review, then finish: a defect', planted: ['sharedState'], steps: ['review', 'finish'] },
  { name: 'the same tree again: clean', planted: [], steps: ['finish', 'finish'] },
  { name: 'the same tree again: after a fix', planted: ['sharedState'], steps: ['finish', 'finish'] },
  { name: 'a reworded commit', planted: [], steps: ['finish', 'reword', 'finish'] },
  { name: 'a small further edit', planted: [], steps: ['finish', 'edit', 'finish'] },
  { name: 'a small further edit: a false alarm', planted: ['falseAlarm'], steps: ['finish', 'edit', 'finish'] },
];
