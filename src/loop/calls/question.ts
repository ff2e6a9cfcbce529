import type { Answer, Failure, FailureCause, ModelChoice } from '../../agents/agent.ts';
import type { Parsed } from '../../agents/answer-fields.ts';
import type { Assignment } from '../../agents/prompts.ts';
import type { CopyEdits } from '../../git/copy.ts';
import type { Claim } from '../../model/finding.ts';
import type { Halt } from '../../model/outcome.ts';

const FAILED: FailureCause[] = ['malformed', 'refused', 'crashed', 'flooded', 'unsafe'];

export interface Question<Value> {
  step: string;
  agent: string;
  stage: string;
  round: number;
  assignment: Assignment;
  parse(text: string): Parsed<Value>;
  /** After round 1 a stage keeps its model. */
  model?: ModelChoice;
  session?: string;
  look?: EarlierLook;
}

/** A version of the change that this reviewer read in an earlier run. It counts only for the model that read it. */
export interface EarlierLook {
  run: string;
  tree: string;
  modelId?: string;
  /** The size of what is new. */
  diffBytes: number;
  /** What stood against the change then, and has not been settled since. */
  findings: Claim[];
}

export interface Answered<Value> extends Omit<Answer, 'text' | 'notes' | 'usage' | 'windows'> {
  value: Value;
  edits: CopyEdits;
  /** What a fixer wrote, by blob. */
  contents: ReadonlyMap<string, Buffer>;
  /** It came from the cache. About a list of findings, it may then cover only some. */
  isCached?: boolean;
}

export type Consultation<Value> = { choice?: ModelChoice } & (
  | Answered<Value>
  | Failure
  | { kind: 'mutated'; halt: Halt }
);

/** `failed` looks like an answer and is not; with `unavailable` the provider gave nothing. */
export function statusOf({ cause }: Failure): 'failed' | 'unavailable' {
  return FAILED.includes(cause) ? 'failed' : 'unavailable';
}

export const SEE_DOCTOR = '`lapping doctor` checks the set-up.';

export function isAboutSetUp({ cause, suggestion }: Failure): boolean {
  // A `command` agent that calls itself unavailable gives no suggestion, and `doctor` would not know why either.
  return suggestion !== undefined && (cause === 'signed-out' || cause === 'not-ready');
}

/** The way on from a failure, with `doctor` named for those that it explains. */
export function suggestionOf(failure: Failure): string | undefined {
  return isAboutSetUp(failure) ? `${failure.suggestion} ${SEE_DOCTOR}` : failure.suggestion;
}
