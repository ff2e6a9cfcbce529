// The first step: checks the inputs and fetches, so that the step that starts agents needs no token.
import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { basicCredentials, checkOutBase, fetchReceipts } from './checkout.mjs';
import { readPullRequest } from './pull-request.mjs';
import { ActionError, annotate, folders, input, isOn, runStep, setOutputs } from './runner.mjs';

const SWITCHES = ['trust-receipts', 'comment', 'sarif'];

function checkInputs() {
  const wrong = SWITCHES.find((name) => !/^(true|false)$/i.test(input(name)));
  if (wrong) throw new ActionError(`The input ${wrong} is "${input(wrong)}".`, 'Set it to true or false.');
  if (!input('token')) throw new ActionError('The input token is empty.', "Leave it out to use the job's own token.");
}

/** A workflow may have put the token into the job's environment, under any name. */
function variablesHolding(token) {
  const forms = [token, basicCredentials(token)];
  return Object.keys(process.env).filter((name) => forms.some((form) => process.env[name].includes(form)));
}

await runStep(() => {
  rmSync(folders.root, { recursive: true, force: true });
  const pullRequest = readPullRequest();
  if (!pullRequest) {
    throw new ActionError(
      `This action reviews pull requests, and the event is ${process.env.GITHUB_EVENT_NAME}.`,
      'Run it `on: pull_request`.',
    );
  }
  checkInputs();
  const token = input('token');
  checkOutBase(pullRequest, token);
  setOutputs({ 'head-checkout': folders.headCheckout, 'token-holders': JSON.stringify(variablesHolding(token)) });
  if (pullRequest.outsider) return;

  // A cache cannot be saved twice under one key.
  setOutputs({ cache: folders.cache, 'cache-id': randomUUID() });
  if (isOn('trust-receipts') && !fetchReceipts(token))
    annotate('notice', 'No receipts could be fetched. `git push origin refs/notes/lapping` publishes them.');
});
