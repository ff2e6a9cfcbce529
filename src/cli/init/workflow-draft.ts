import { combineBuild } from '../../config/build-settings.ts';
import { lineEnd } from '../../config/edit-jsonc.ts';
import type { ProjectFile } from '../../config/project-file.ts';
import type { Settings } from '../../config/settings.ts';
import { DEFAULT_ROUNDS, DEFAULT_THRESHOLD } from '../../model/build-limits.ts';
import { DEFAULT_AXES, DEFAULT_REVIEWS_FOLDER } from '../../model/build-plan.ts';
import { LappingError } from '../../model/error.ts';
import type { InitAnswers } from '../../model/init-answers.ts';
import { renderWorkflow, type Workflow } from '../../report/workflow.ts';

const BEGIN = '<!-- lapping:begin -->';
const END = '<!-- lapping:end -->';
const NOTICE = '<!-- `lapping init --build` rewrites this part. Put your own text before or after it. -->';

/** A file of someone else's, split around the part that is lapping's. */
export interface WorkflowFrame {
  before: string;
  after: string;
  lineEnd: string;
}

export function frameWorkflow({ name, text }: ProjectFile): WorkflowFrame {
  const end = lineEnd(text);
  const markers = [...text.matchAll(new RegExp(`^(?:${BEGIN}|${END})(?=[ \\t]*$)`, 'gm'))];
  const [first, second, third] = markers;
  if (!first) return { before: text && `${text}${text.endsWith('\n') ? '' : end}${end}`, after: end, lineEnd: end };
  if (first[0] !== BEGIN || second?.[0] !== END || third) {
    throw new LappingError(
      `${name} does not have one ${BEGIN} line and then one ${END} line, so it is unclear which part is lapping's.`,
      'Put the pair around the part that lapping may rewrite, or remove the markers to have a new part added.',
    );
  }
  return { before: text.slice(0, first.index), after: text.slice(second.index + END.length), lineEnd: end };
}

/** Commands are taken from the repository's settings alone, since the user's own are not for a shared file. */
export function draftWorkflow(
  frame: WorkflowFrame,
  answers: InitAnswers & Pick<Workflow, 'planFile'>,
  project: Settings,
  user: Settings,
): string {
  const build = combineBuild(user.build, project.build);
  const lines = renderWorkflow({
    ...answers,
    rounds: build.rounds ?? DEFAULT_ROUNDS,
    threshold: build.threshold ?? DEFAULT_THRESHOLD,
    axes: build.axes ?? DEFAULT_AXES,
    reviewsFolder: build.reviews ?? DEFAULT_REVIEWS_FOLDER,
    setup: project.setup,
    checks: project.checks?.map(({ run }) => run) ?? [],
  });
  return `${frame.before}${[BEGIN, NOTICE, '', ...lines, '', END].join(frame.lineEnd)}${frame.after}`;
}
