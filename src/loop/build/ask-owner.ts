import { type BuildQuestion, choicesOf } from '../../model/build.ts';
import type { Halt } from '../../model/outcome.ts';
import { maskWithin } from '../../rules/mask.ts';
import { Halted, type Run } from '../run.ts';

const WAYS_ON: Record<BuildQuestion['kind'], (id: string, choices: string) => string> = {
  clarify: (id) =>
    `Answer with \`lapping resume --decide "${id}=answer:TEXT"\`, or go on with the assumption: \`lapping resume --decide ${id}=assume\`.`,
  plan: (id) =>
    `Read it, edit it if you wish, then run \`lapping resume --decide ${id}=approve\`. \`lapping undo\` removes it.`,
  stretch: (id) =>
    `\`lapping resume --decide ${id}=widen\` lets that in. With \`${id}=defer\` the rest lands, and the builder is told why.`,
  verdict: (id, choices) =>
    `Choose among ${choices}, as in \`lapping resume --decide ${id}=continue\`; "${id}=continue:TEXT" passes your words on. \`lapping diff\` shows the work.`,
};

function pauseFor(question: BuildQuestion): Halt {
  const { id, kind, text } = question;
  return { kind: 'question', message: text, suggestion: WAYS_ON[kind](id, choicesOf(question).join(', ')) };
}

/** No flag answers for the owner here, so away from a terminal it is a pause. */
export async function askOwnerStep(run: Run): Promise<void> {
  const { question } = run.state.build;
  if (!question) return;
  const answer = await run.asker?.buildQuestion(question);
  if (!answer) throw new Halted(pauseFor(question));
  run.emit({ type: 'build-answered', answer: await maskWithin(answer), decidedBy: run.host.callingAgent });
}
