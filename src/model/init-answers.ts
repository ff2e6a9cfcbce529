import type { BuildPlan } from './build-plan.ts';
import type { Seat } from './seat.ts';

export const WORKFLOW_FILE = 'docs/workflow.md';

/** How far lapping takes a step's branch: a pull request's text alone, a push, or an open pull request. */
export const PULL_REQUEST_LEVELS = ['text', 'push', 'open'] as const;
export const MERGERS = ['owner', 'lapping'] as const;

/** What the owner decides in `lapping init --build`. */
export interface InitAnswers {
  builder: Seat;
  reviewer: Seat;
  branchFor: BuildPlan['branchFor'];
  pullRequests: (typeof PULL_REQUEST_LEVELS)[number];
  mergeBy: (typeof MERGERS)[number];
  blockers: string[];
  private: string[];
  tester: string | null;
}
