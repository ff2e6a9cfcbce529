import { COMMENT_MARKER } from './wording.mjs';

const PAGE_SIZE = 100;
const TIMEOUT_MS = 60_000;
const JOB_TOKEN_LOGIN = 'github-actions[bot]';

async function request(token, method, url, body) {
  const response = await fetch(url, {
    method,
    headers: {
      accept: 'application/vnd.github+json',
      authorization: `Bearer ${token}`,
      'content-type': 'application/json',
      'user-agent': 'lapping',
    },
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  if (response.ok) return response.json();
  throw Object.assign(new Error(`GitHub answered ${response.status}`), { status: response.status });
}

/** REST's `/user` refuses the tokens of jobs and apps, and GraphQL answers for every kind. */
async function loginOf(token) {
  const query = { query: '{ viewer { login } }' };
  const answer = await request(token, 'POST', process.env.GITHUB_GRAPHQL_URL, query).catch(() => undefined);
  return answer?.data?.viewer?.login ?? JOB_TOKEN_LOGIN;
}

/** Anyone can write the marker into a comment, so the author counts too. */
async function findOwnComment(api, number, login) {
  const isOwn = ({ user, body }) => [login, `${login}[bot]`].includes(user?.login) && body?.startsWith(COMMENT_MARKER);
  for (let page = 1; ; page++) {
    const comments = await api('GET', `issues/${number}/comments?per_page=${PAGE_SIZE}&page=${page}`);
    const own = comments.find(isOwn);
    if (own || comments.length < PAGE_SIZE) return own;
  }
}

/** Creates the comment, or updates it. False if the pull request has moved on, and the comment is a later job's to write. */
export async function keepComment({ number, head }, body, token) {
  const { GITHUB_API_URL: root, GITHUB_REPOSITORY: repository } = process.env;
  const api = (method, path, data) => request(token, method, `${root}/repos/${repository}/${path}`, data);
  const own = await findOwnComment(api, number, await loginOf(token));
  if (!own) {
    await api('POST', `issues/${number}/comments`, { body });
    return true;
  }
  const latest = await api('GET', `pulls/${number}`).catch(() => undefined);
  if (latest && latest.head.sha !== head) return false;
  await api('PATCH', `issues/comments/${own.id}`, { body });
  return true;
}
