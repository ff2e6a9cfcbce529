import type { BuildReport, BuildStepReport } from '../../model/build-report.ts';
import { groupBy } from '../../model/group-by.ts';
import type { Report } from '../../model/report.ts';
import { count, listSome } from '../../model/text.ts';
import { describeDecider } from '../../model/widening.ts';

const OUTCOMES: BuildStepReport['outcome'][] = ['approved', 'accepted', 'abandoned', 'unfinished'];

function describeOutcome({ outcome, acceptedBy }: Pick<BuildStepReport, 'outcome' | 'acceptedBy'>): string {
  if (outcome === 'accepted') return `accepted by ${describeDecider(acceptedBy)}, not approved`;
  return outcome === 'unfinished' ? 'not finished' : outcome;
}

/** Each step, with the lines that go under it. Every format shows these. */
export function describeSteps({ steps }: BuildReport): { heading: string; lines: string[] }[] {
  return steps.map(({ number, title, rounds, review, branch, ...step }) => ({
    heading: `${number === null ? '' : `Step ${number}: `}${title} (${describeOutcome(step)})`,
    lines: [
      ...rounds.flatMap((round) => [
        ...round.refusals.map(
          ({ agent, model, reason }) => `Round ${round.number}: REFUSED by ${model ?? agent} (${reason})`,
        ),
        `Round ${round.number}: ${round.status}`,
      ]),
      ...(review ? [`Review: ${review}`] : []),
      ...(branch ? describeBranch(branch) : []),
    ],
  }));
}

function describeBranch({
  name,
  base,
  merged,
  pushedTo,
  pullRequest,
  pullRequestFile,
}: NonNullable<BuildStepReport['branch']>): string[] {
  const request = pullRequest
    ? `Pull request: ${pullRequest}`
    : pullRequestFile && !merged && `Pull request text: ${pullRequestFile}`;
  return [
    `Branch: ${name}, ${pushedTo ? `pushed to ${pushedTo}` : 'not pushed'}, ${merged ? '' : 'not '}merged into ${base}`,
    ...(request ? [request] : []),
  ];
}

export function summarizeBuild({ verdict, commits, followUps }: Report, { plan, steps }: BuildReport): string {
  if (verdict === 'empty') return plan ? `every step of ${plan} is done already.` : 'nothing was built.';
  const [only] = steps;
  const inOrder = OUTCOMES.flatMap((outcome) => steps.filter((step) => step.outcome === outcome));
  const tallies = [...groupBy(inOrder, describeOutcome)].map(
    ([words, { length }]) => `${count(length, 'step')} ${words}`,
  );
  const standing = plan
    ? tallies.join('; ')
    : only && `${describeOutcome(only)}, after ${count(only.rounds.length, 'round')}`;
  const unmerged = steps.flatMap(({ branch, outcome }) =>
    branch && !branch.merged && outcome !== 'abandoned' ? branch.name : [],
  );
  const made = plan ? `Made ${count(commits.length, 'commit')}.` : `Committed ${commits[0]?.slice(0, 7)}.`;
  return [
    ...(standing ? [`${standing}.`] : []),
    ...(commits.length > 0 ? [made] : only ? ['Nothing was committed.'] : []),
    ...(unmerged.length > 0 ? [`Not merged: ${listSome(unmerged)}.`] : []),
    ...(followUps.length > 0
      ? [`\`lapping follow-ups\` prints ${count(followUps.length, 'follow-up')} for your tracker.`]
      : []),
  ].join(' ');
}
