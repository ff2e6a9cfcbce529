import type { BuildPlan } from './build-plan.ts';

export const WORKFLOW_FILE = 'docs/workflow.md';

/** How far lapping takes a step's branch: a pull request's text alone, a push, or an open pull request. */
export const PULL_REQUEST_LEVELS = ['text', 'push', 'open'] as const;
export const MERGERS = ['owner', 'lapping'] as const;

/** An agent, and its model where that is fixed. */
export interface Seat {
  agent: string;
  model?: string;
}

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
