import { readFileSync } from 'node:fs';

const EVENTS = ['pull_request', 'pull_request_target'];
const DEPENDABOT = 'dependabot[bot]';

/** The pull request that this job is about. Undefined on any other event. */
export function readPullRequest() {
  if (!EVENTS.includes(process.env.GITHUB_EVENT_NAME)) return undefined;
  const event = JSON.parse(readFileSync(process.env.GITHUB_EVENT_PATH, 'utf8'));
  const { number, title, body, base, head } = event.pull_request;
  return {
    number,
    title,
    body: body ?? '',
    baseBranch: base.ref,
    /** What the fetched base is called here, and so in the report. */
    base: `origin/${base.ref}`,
    baseAtEvent: base.sha,
    head: head.sha,
    outsider: outsiderOf(event.pull_request),
  };
}

/** Where it comes from, if that is no member of the repository. Such a one gets the rules, and no secret or trust. */
function outsiderOf({ base, head, user }) {
  // A fork that has been deleted is null.
  if (head.repo?.full_name !== base.repo.full_name) return 'a fork';
  // When a person pushes to Dependabot's branch, the job has the secrets again.
  return user.login === DEPENDABOT && process.env.GITHUB_ACTOR === DEPENDABOT ? 'Dependabot' : undefined;
}
