import type { Failure } from '../../agents/agent.ts';
import type { Halt } from '../../model/outcome.ts';
import { limitHalt } from '../../quota/halts.ts';
import { suggestionOf } from '../calls/question.ts';
import { Halted, type Run } from '../run.ts';

const TITLES = { plan: 'planner', build: 'builder', grade: 'reviewer' } as const;

export function haltWithoutAnswer(run: Run, agent: string, role: keyof typeof TITLES, failure: Failure): Halt {
  if (failure.cause === 'limit') return limitHalt(run.agent(agent), failure);
  return {
    kind: 'no-answer',
    message: `The ${TITLES[role]}, ${agent}, gave no usable answer: ${failure.reason.replace(/\.$/, '')}.`,
    suggestion: [suggestionOf(failure) ?? [], '`lapping resume` asks it again.'].flat().join(' '),
  };
}

export function noAnswer(...cause: Parameters<typeof haltWithoutAnswer>): Halted {
  return new Halted(haltWithoutAnswer(...cause));
}
