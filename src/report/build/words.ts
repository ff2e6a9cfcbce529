import type { BuildReport, BuildStepReport } from '../../model/build-report.ts';
import type { Report } from '../../model/report.ts';
import { count, listSome } from '../../model/text.ts';

const OUTCOMES: Record<BuildStepReport['outcome'], string> = {
  approved: 'approved',
  accepted: 'accepted by you, not approved',
  abandoned: 'abandoned',
  unfinished: 'not finished',
};

/** Each step, with the lines that go under it. Every format shows these. */
export function describeSteps({ steps }: BuildReport): { heading: string; lines: string[] }[] {
  return steps.map(({ number, title, outcome, rounds, review, branch }) => ({
    heading: `${number === null ? '' : `Step ${number}: `}${title} (${OUTCOMES[outcome]})`,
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
  const tallies = Object.entries(OUTCOMES).flatMap(([outcome, words]) => {
    const amount = steps.filter((step) => step.outcome === outcome).length;
    return amount > 0 ? `${count(amount, 'step')} ${words}` : [];
  });
  const standing = plan
    ? tallies.join('; ')
    : only && `${OUTCOMES[only.outcome]}, after ${count(only.rounds.length, 'round')}`;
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
