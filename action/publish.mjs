// The last step: writes the summary and the comment, and decides the job's colour. It also runs after a failed step.
import { appendFileSync } from 'node:fs';
import { keepComment } from './comment.mjs';
import { readPullRequest } from './pull-request.mjs';
import { annotate, folders, input, isOn, readResult, setOutputs, writeReport } from './runner.mjs';
import { renderReport } from './wording.mjs';

const REFUSALS = [401, 403, 404];

/** An outsider's job is green once the rules have run, whatever they found. */
function isGreen({ verdict }, outsider) {
  return ['pass', 'empty', ...(outsider ? ['findings', 'incomplete'] : [])].includes(verdict);
}

function remedyFor({ status }, outsider) {
  if (!REFUSALS.includes(status)) return 'Run the job again.';
  if (outsider) return `The token of a pull request from ${outsider} can only read.`;
  return 'Give the job the permission `pull-requests: write`, or set `comment: false`.';
}

async function comment(pullRequest, text) {
  try {
    if (!(await keepComment(pullRequest, text, input('token'))))
      annotate('notice', 'The pull request has a newer commit, so its comment was left as it is.');
  } catch (error) {
    const remedy = remedyFor(error, pullRequest.outsider);
    annotate('warning', `The comment was not posted (${error.message}). ${remedy} The job's summary has the report.`);
  }
}

const pullRequest = readPullRequest();
const result = readResult();
const text = renderReport(result, pullRequest);
process.exitCode = isGreen(result, pullRequest?.outsider) ? 0 : 1;

if (result.failure) annotate('error', result.failure);
appendFileSync(process.env.GITHUB_STEP_SUMMARY, text);
writeReport('report.md', text);
setOutputs({ verdict: result.verdict, 'reviewed-by': result.reviewedBy, reports: folders.reports });
if (input('upload-outcome') === 'failure') {
  annotate(
    'warning',
    'The findings were not uploaded to code scanning. Turn it on for the repository and give the job the permission `security-events: write`, or set `sarif: false`.',
  );
}
if (pullRequest && isOn('comment')) await comment(pullRequest, text);
console.log(`lapping: ${result.verdict}. The job's summary has the report.`);
