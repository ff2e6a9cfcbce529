import { type MessageAnswer, parseMessage } from '../../agents/answers.ts';
import { hasReviewed } from '../../model/state.ts';
import { composeMessage, describeFiles, type MessageContext } from '../../report/commit-message.ts';
import { maskWithin } from '../../rules/mask.ts';
import type { Consultant } from '../calls/consult.ts';
import { Halted, type Run } from '../run.ts';

const SUBJECTS_TO_LEARN_FROM = 40;

export async function messageContext(run: Run, paths: readonly string[]): Promise<MessageContext> {
  const { snapshot } = run.frozen;
  const commits = await run.history.commits(null, snapshot.head, SUBJECTS_TO_LEARN_FROM);
  const ours = new Set(run.state.commits.map(({ id }) => id));
  const subjects = commits
    .filter(({ id, parents }) => parents.length < 2 && !ours.has(id))
    .map(({ subject }) => subject);
  return { subjects: await maskWithin(subjects), branch: snapshot.branch, paths };
}

/** The final commit's message: `-m`, else a draft by the cheapest reviewer, else the goal. */
export async function writeMessageStep(run: Run, consultant: Consultant, step: string): Promise<void> {
  const given = run.state.plan.message;
  if (given !== undefined) return run.emit({ type: 'message-written', message: given });

  const { snapshot, tree, change } = run.frozen;
  const paths = await run.store.changedPaths(snapshot.headTree, tree);
  const context = await messageContext(run, paths);
  const write = (draft: MessageAnswer): void =>
    run.emit({ type: 'message-written', message: composeMessage(draft, context) });
  // A goal taken from the commits describes them, not what is left to commit.
  const goal =
    change.commits.length > 0 && run.state.contract?.source !== 'goal' ? undefined : run.state.contract?.terms.goal;
  const fallback = { subject: goal?.split('\n')[0] ?? describeFiles(paths) };

  const stage = run.state.stages.find(hasReviewed)?.name;
  if (stage === undefined || paths.length === 0) return write(fallback);
  const assignment = { role: 'message', subjects: context.subjects.slice(0, 15), paths } as const;
  const result = await consultant
    .consult({ step, agent: stage, stage, round: 1, assignment, parse: parseMessage })
    .catch((error: unknown) => {
      // A message is not worth a pause.
      if (!(error instanceof Halted && error.halt.kind === 'budget')) throw error;
    });
  if (!result) return write(fallback);
  write(result.kind === 'answer' ? result.value : fallback);
  if (result.kind === 'mutated') throw new Halted(result.halt);
  if (result.kind === 'failure')
    run.note(`${stage} drafted no commit message (${result.reason}), so lapping wrote one.`);
}
