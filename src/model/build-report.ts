import type { BuilderTurn, Objection, OldCodeTrial, Refusal, Ruling, UnitOutcome } from './build.ts';
import type { Contract } from './contract.ts';

interface SeatReport {
  agent: string;
  model: string | null;
}

export interface BuildRoundReport {
  number: number;
  /** Null until lapping has ruled on it. */
  verdict: Ruling['verdict'] | null;
  /** The round's status line. */
  status: string;
  mean: number | null;
  scores: Record<string, number> | null;
  /** The ids of the findings that blocked it. */
  blocking: string[];
  objections: Pick<Objection, 'kind' | 'text'>[];
  stopReason?: string;
  builder: SeatReport;
  reviewer: SeatReport | null;
  refusals: Refusal[];
  /** In a plan, the commit that was reviewed. */
  commit?: string;
  builderReport: string;
  answers: BuilderTurn['answers'];
  /** What a bug fix's tests did on the old code. */
  oldCode?: OldCodeTrial['outcome'];
}

export interface BuildStepReport {
  /** Null for a requirement. */
  number: number | null;
  title: string;
  contract: Contract | null;
  outcome: UnitOutcome | 'unfinished';
  rounds: BuildRoundReport[];
  commits: string[];
  /** The committed file with its review. */
  review?: string;
  /** The file that holds its work, once that has been abandoned. */
  parkedPatch?: string;
  branch?: {
    name: string;
    base: string;
    pullRequestFile?: string;
    pushedTo?: string;
    pullRequest?: string;
    merged: boolean;
  };
}

export interface BuildReport {
  builder: string;
  reviewer: string;
  rounds: number;
  threshold: number;
  axes: string[];
  plan: string | null;
  steps: BuildStepReport[];
}
