import { type BuildAnswer, choicesOf, PUBLISH_STAGE } from '../../model/build.ts';
import { openUnit } from '../../model/build-state.ts';
import { LappingError } from '../../model/error.ts';
import type { RunState } from '../../model/state.ts';

const ABOUT_A_QUESTION = /^(q\d+)=([^:]*)(?::(.*))?$/is;
const TAKE_TEXT = ['answer', 'continue'];

/** Takes the answer to the build's question out of the `--decide` arguments. The rest are about findings. */
export function sortDecisions(state: RunState, decisions: readonly string[]): { answer?: BuildAnswer; rest: string[] } {
  const { question } = state.build;
  const isBare = (argument: string): boolean => !/^\w+=/.test(argument);
  // There is only ever one question, so its id may be left out.
  const written = decisions.map((argument) => (question && isBare(argument) ? `${question.id}=${argument}` : argument));
  const rest = written.filter((argument) => !ABOUT_A_QUESTION.test(argument));
  refuseClosedFindings(state, rest);
  const answers = written.flatMap((argument) => {
    const [, id, choice = '', text = ''] = ABOUT_A_QUESTION.exec(argument) ?? [];
    return id === undefined ? [] : readAnswer(state, id.toUpperCase(), choice, text.trim());
  });
  if (answers.length > 1) throw new LappingError(`${question?.id} is answered twice.`, 'Give one --decide for it.');
  return { answer: answers[0], rest };
}

function readAnswer({ build: { question } }: RunState, id: string, written: string, text: string): BuildAnswer {
  if (question?.id !== id) {
    throw new LappingError(
      `This build has no open question ${id}.`,
      question ? `It is waiting for ${question.id}; \`lapping show\` prints it.` : 'Resume it without that decision.',
    );
  }
  const choices = choicesOf(question);
  const choice = choices.find((each) => each === written);
  if (!choice)
    throw new LappingError(`"${written}" is not a choice for ${id}.`, `Its choices are ${choices.join(', ')}.`);
  if (choice === 'answer' && !text)
    throw new LappingError(`The answer to ${id} is empty.`, `Give it as --decide "${id}=answer:TEXT".`);
  if (text && !TAKE_TEXT.includes(choice))
    throw new LappingError(`"${choice}" takes no text.`, `Write it as --decide ${id}=${choice}.`);
  return { choice, text: text || undefined };
}

/** Reopening a finding of a step that is over would block the next step with it. */
function refuseClosedFindings(state: RunState, decisions: readonly string[]): void {
  const unit = openUnit(state);
  const closed = state.build.units.flatMap((each) => (each === unit && !each.outcome ? [] : each.findingIds));
  const id = closed.find((each) => decisions.some((argument) => argument.toUpperCase().startsWith(`${each}=`)));
  if (id === undefined) return;
  throw new LappingError(
    `${id} belongs to work that has ended, so there is nothing left to decide.`,
    'To take it up, start a new build with it as the requirement.',
  );
}

export function refuseToResumeBuild({ build, run, verdict }: RunState, skip: readonly string[]): void {
  const unknown = skip.find((name) => name !== PUBLISH_STAGE);
  if (unknown !== undefined)
    throw new LappingError(
      `A build cannot skip "${unknown}".`,
      `It needs its builder and its reviewer. Only "${PUBLISH_STAGE}" can be skipped.`,
    );
  const unit = build.units.at(-1);
  if (unit?.outcome !== 'abandoned' || !unit.isClosed || !verdict) return;
  throw new LappingError(
    `Run ${run} was abandoned, so there is nothing to resume.`,
    `Start anew with \`lapping build\`${unit.parked ? `, or bring its work back with \`lapping diff ${run} | git apply\`` : ''}.`,
  );
}

/** A red check may have been mended outside the tree. But work that is being accepted is recorded with the results that were shown. */
export function mayRecheck(state: RunState, answer: BuildAnswer | undefined): boolean {
  const unit = openUnit(state);
  const sequel = answer?.choice ?? unit?.rounds.at(-1)?.sequel;
  if (unit?.outcome) return unit.outcome === 'accepted' && !unit.step;
  return unit !== undefined && sequel !== 'accept' && sequel !== 'abandon';
}
