import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { folders, input } from './runner.mjs';

const BIN = fileURLToPath(new URL('../dist/lapping.js', import.meta.url));

/** Tokens, and the files through which a program could steer the later step that has one. */
const RUNNER_POWER = /^(INPUT_|ACTIONS_|(GH|GITHUB)_(ENTERPRISE_)?TOKEN$|GITHUB_(ENV|PATH|OUTPUT|STATE|STEP_SUMMARY)$)/;

function environment() {
  const holders = JSON.parse(input('token-holders'));
  const isPassed = ([name]) => !RUNNER_POWER.test(name) && !holders.includes(name);
  return Object.fromEntries(Object.entries(process.env).filter(isPassed));
}

/** Runs the CLI that this action built, in the checkout of the base. */
export function lapping(...args) {
  const { status, stdout, error } = spawnSync(process.execPath, [BIN, ...args], {
    cwd: folders.baseCheckout,
    env: environment(),
    // Progress goes to our stdout, to keep its place among the workflow commands there.
    stdio: ['ignore', 'pipe', process.stdout],
    encoding: 'utf8',
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  if (error) throw error;
  return { exitCode: status, stdout };
}

/** The runner takes orders from the log, and progress quotes the pull request and the models. */
export function withInertLog(work) {
  const resume = randomUUID();
  console.log(`::stop-commands::${resume}`);
  try {
    return work();
  } finally {
    console.log(`\n::${resume}::`);
  }
}
