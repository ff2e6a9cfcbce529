import type { InitAnswers } from '../../model/init-answers.ts';
import { describeSeat } from '../../model/seat.ts';

export const PULL_REQUEST_WORDS: Record<InitAnswers['pullRequests'], string> = {
  text: "write the pull request's text, and push nothing",
  push: "push the branch, and write the pull request's text",
  open: 'push the branch, and open the pull request with gh',
};

export const MERGER_WORDS: Record<InitAnswers['mergeBy'], string> = {
  owner: 'you',
  lapping: 'lapping, once the step has passed',
};

export type QuestionId = 'models' | 'pullRequests' | 'merging' | 'blockers' | 'private' | 'tester';

export interface Question {
  id: QuestionId;
  text: string;
  flags: string[];
  /** The answer in words, a line for each part. */
  describe: (answers: InitAnswers) => string[];
}

export const QUESTIONS: readonly Question[] = [
  {
    id: 'models',
    text: 'Which models build and review?',
    flags: ['--builder', '--reviewer'],
    describe: ({ builder, reviewer }) => [`${describeSeat(builder)} builds, and ${describeSeat(reviewer)} reviews`],
  },
  {
    id: 'pullRequests',
    text: 'Which steps get a branch and a pull request?',
    flags: ['--branch-for', '--pull-requests'],
    describe: ({ branchFor, pullRequests }) => {
      if (branchFor === 'never' || branchFor.length === 0) return ['none'];
      const steps = branchFor === 'always' ? 'every step' : `those that touch ${branchFor.join(', ')}`;
      return [steps, PULL_REQUEST_WORDS[pullRequests]];
    },
  },
  {
    id: 'merging',
    text: 'Who merges such a branch?',
    flags: ['--merge-by'],
    describe: ({ mergeBy }) => [MERGER_WORDS[mergeBy]],
  },
  {
    id: 'blockers',
    text: 'What blocks a step, besides the usual?',
    flags: ['--blocker'],
    describe: ({ blockers }) => (blockers.length > 0 ? blockers : ['nothing more']),
  },
  {
    id: 'private',
    text: 'Which folders are kept from the models?',
    flags: ['--private'],
    describe: (answers) => [answers.private.join(', ') || 'none'],
  },
  {
    id: 'tester',
    text: 'Which tester tries to break risky steps?',
    flags: ['--tester'],
    describe: ({ tester }) => [tester ?? 'none'],
  },
];
