// What the action adds to lapping's report. A title, a branch's name and other text of the author's stay out of it.

/** The first line of `--format markdown`. */
export const COMMENT_MARKER = '<!-- lapping-report -->';

const NO_MODEL = 'not reviewed by a model';
const LONGEST_FAILURE = 4000;

/** Why the verdict is worth less than it looks. Undefined when a model reviewed, or there was nothing to review. */
export function describeBasis({ verdict, reviewedBy }, { outsider }) {
  if (reviewedBy === 'model' || verdict === 'empty') return undefined;
  if (reviewedBy === 'receipts')
    return `This pull request was ${NO_MODEL} in this job, since a receipt covers each of its commits. That rests on the author's claim, and is no proof. The rules ran.`;
  if (!outsider || verdict === 'error') return `This pull request was ${NO_MODEL}.`;
  return `This pull request was ${NO_MODEL}. It comes from ${outsider}, so only the rules ran, and what they find does not fail the job.`;
}

/** A bare "pass" is kept for a change that a model read. */
function headingOf({ verdict, reviewedBy }) {
  if (reviewedBy === 'model' || !['pass', 'findings'].includes(verdict)) return verdict;
  return `${reviewedBy === 'receipts' ? 'covered by receipts' : NO_MODEL} (rules: ${verdict})`;
}

/** Indented, the reason is a code block that nothing in it can end. */
function describeFailure(failure) {
  const lines = failure.slice(0, LONGEST_FAILURE).split(/\r\n?|\n/);
  return `The review did not finish, so the change has not passed.\n\n${lines.map((line) => `    ${line}`).join('\n')}`;
}

function footerOf({ markdown }, { head }) {
  const { GITHUB_SERVER_URL: server, GITHUB_REPOSITORY: repository, GITHUB_RUN_ID: id } = process.env;
  const source = `For commit ${head}, from [this job](${server}/${repository}/actions/runs/${id}).`;
  const wayOn = 'The run ended with the job, so in place of `lapping resume`, push again or re-run the job.';
  return `---\n\n${source}${markdown?.includes('lapping resume') ? ` ${wayOn}` : ''}`;
}

/** For the comment and the job's summary. */
export function renderReport(result, pullRequest) {
  const { markdown, failure, changesSettings } = result;
  const basis = pullRequest && describeBasis(result, pullRequest);
  const parts = [
    `${COMMENT_MARKER}\n# lapping: ${headingOf(result)}`,
    basis && `> **${basis}**`,
    changesSettings && '> This pull request changes `.lapping.jsonc`. The review went by the base branch instead.',
    // Past the report's own marker and heading.
    markdown ? markdown.slice(markdown.indexOf('\n\n')).trim() : describeFailure(failure),
    pullRequest && footerOf(result, pullRequest),
  ];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}
