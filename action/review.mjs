// The step that reviews. It succeeds whatever the verdict, so that the cache is saved and the findings are uploaded.
import { existsSync } from 'node:fs';
import { refuseCommandsOfTheAuthor, SETTINGS_FILE } from './agent-commands.mjs';
import { isChangedBy } from './checkout.mjs';
import { lapping, withInertLog } from './lapping.mjs';
import { readPullRequest } from './pull-request.mjs';
import {
  ActionError,
  annotate,
  folders,
  input,
  isOn,
  runStep,
  saveResult,
  setOutputs,
  writeReport,
} from './runner.mjs';
import { describeBasis } from './wording.mjs';

const RULES = 'rules';
const FORMATS = ['github', 'markdown', 'sarif', 'html'];
const USABLE = ['clean', 'findings'];
const LONGEST_DESCRIPTION = 1500;

/** Commit messages would give another goal with each push, and so miss the cache. */
function goalOf({ title, body }) {
  const description = body.replace(/<!--.*?-->/gs, '').trim();
  return `${title}\n\n${description.slice(0, LONGEST_DESCRIPTION)}`.replaceAll('\0', '');
}

/** Its text goes to the log, where it names the commits that are not covered. */
function isCoveredByReceipts(range) {
  const { exitCode, stdout } = lapping('verify', range);
  console.log(stdout);
  return exitCode === 0;
}

function review(pullRequest, range, stages) {
  const { exitCode, stdout } = lapping(
    ...['review', `--range=${range}`, `--goal=${goalOf(pullRequest)}`, `--fail-on=${input('fail-on')}`],
    // Nobody is here to be asked, and what is trusted is the base branch, since nothing else is checked out.
    '--trust',
    ...(stages ? [`--stages=${stages.join(',')}`] : []),
    ...[`--cache-dir=${folders.cache}`, '--format=json'],
  );
  if (!stdout) throw new ActionError(`lapping ended with no report (exit ${exitCode}).`, "The job's log may say why.");
  writeReport('report.json', stdout);
  const report = JSON.parse(stdout);
  if (report.run === null) throw new ActionError(report.error.message, report.error.suggestion);
  return report;
}

function show({ run }, format) {
  const { exitCode, stdout } = lapping('show', run, `--format=${format}`);
  if (exitCode === 0) return stdout;
  throw new ActionError(`The report could not be made as ${format}.`, "The job's log may say why.");
}

function reviewerOf({ stages }, isCovered) {
  const readers = stages.filter(({ rounds }) => rounds.some(({ status }) => USABLE.includes(status)));
  if (readers.some(({ name }) => name !== RULES)) return 'model';
  if (readers.length === 0) return 'nothing';
  return isCovered ? 'receipts' : 'rules';
}

function reviewAndRender(pullRequest) {
  const { base, head, outsider } = pullRequest;
  const range = `${base}..${head}`;
  const isCovered = !outsider && isOn('trust-receipts') && isCoveredByReceipts(range);
  const isRulesOnly = outsider || isCovered;
  const named = input('stages').match(/[^\s,]+/g) ?? undefined;
  if (!isRulesOnly) refuseCommandsOfTheAuthor(pullRequest, named);
  const report = review(pullRequest, range, isRulesOnly ? [RULES] : named);
  const documents = Object.fromEntries(FORMATS.map((format) => [format, show(report, format)]));
  return { verdict: report.verdict, reviewedBy: reviewerOf(report, isCovered), calls: report.calls, documents };
}

await runStep(() => {
  const pullRequest = readPullRequest();
  const { outsider } = pullRequest;
  const { calls, documents, ...result } = withInertLog(() => reviewAndRender(pullRequest));

  // Ahead of the findings, since GitHub shows only the first few annotations of a step.
  const basis = describeBasis(result, pullRequest);
  if (basis) annotate(result.reviewedBy === 'receipts' ? 'notice' : 'warning', basis);
  process.stdout.write(documents.github);

  writeReport('report.html', documents.html);
  const sarifFile = writeReport('report.sarif', documents.sarif);
  // Code scanning has a check of its own, which an outsider's findings would turn red. It refuses an unfinished run.
  const isForUpload = !outsider && JSON.parse(documents.sarif).runs[0].invocations[0].executionSuccessful;
  setOutputs({
    sarif: isForUpload ? sarifFile : '',
    'has-new-answers': !outsider && calls > 0 && existsSync(folders.cache),
  });
  saveResult({ ...result, markdown: documents.markdown, changesSettings: isChangedBy(pullRequest, SETTINGS_FILE) });
});
