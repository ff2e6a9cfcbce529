// How the steps talk to GitHub's runner and to each other. Only Node's own modules: some steps run without a build.
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** The same in every job, since a cache is found again only under the path that it was saved from. */
const root = join(process.env.RUNNER_TEMP, 'lapping');
export const folders = {
  root,
  baseCheckout: join(root, 'base'),
  headCheckout: join(root, 'head'),
  cache: join(root, 'cache'),
  reports: join(root, 'reports'),
};
const RESULT_FILE = join(root, 'result.json');

export class ActionError extends Error {
  constructor(message, suggestion) {
    super(`${message} ${suggestion}`);
  }
}

export function input(name) {
  return (process.env[`INPUT_${name.toUpperCase().replaceAll('-', '_')}`] ?? '').trim();
}

/** Without regard to case, as the conditions in action.yml compare. */
export function isOn(name) {
  return input(name).toLowerCase() === 'true';
}

export function setOutputs(outputs) {
  for (const [name, value] of Object.entries(outputs)) appendFileSync(process.env.GITHUB_OUTPUT, `${name}=${value}\n`);
}

export function annotate(level, message) {
  console.log(`::${level} title=lapping::${message.replace(/[%\r\n]/g, encodeURIComponent)}`);
}

export function writeReport(name, text) {
  mkdirSync(folders.reports, { recursive: true });
  writeFileSync(join(folders.reports, name), text);
  return join(folders.reports, name);
}

/** `result` is `{ verdict, reviewedBy }`, with the report as `markdown` or else the `failure` that kept it from being made. */
export function saveResult(result) {
  mkdirSync(root, { recursive: true });
  writeFileSync(RESULT_FILE, JSON.stringify(result));
}

export function readResult() {
  if (existsSync(RESULT_FILE)) return JSON.parse(readFileSync(RESULT_FILE, 'utf8'));
  return failedResult("A step failed before the review had ended. The job's log says which.");
}

function failedResult(failure) {
  return { verdict: 'error', reviewedBy: 'nothing', failure };
}

/** Leaves the reason for a failure where the last step finds it, which is the one that tells people. */
export async function runStep(step) {
  try {
    await step();
  } catch (error) {
    if (!(error instanceof ActionError)) console.error(error);
    saveResult(failedResult(error.message));
    process.exitCode = 1;
  }
}
