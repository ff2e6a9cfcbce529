import { expect, test } from 'vitest';
import { COMMENT_MARKER } from '../../src/report/markdown.ts';
import { FIXED } from '../support/scenario.ts';
import { headingOf, PullRequest } from './support/project.ts';

const RULES = { inputs: { stages: 'rules' } };
const EARLIER = `${COMMENT_MARKER}\n# lapping: earlier`;

test.each(['github-actions[bot]', 'some-app[bot]'])(
  'the comment of %s is found on the third page, past others that carry the marker',
  async (login) => {
    const box = new PullRequest();
    const { github } = box;
    github.login = login;
    github.addComment('author', EARLIER);
    github.addComment('other-app[bot]', EARLIER);
    github.addComment(null, EARLIER);
    github.addComment(login, `Another workflow quotes ${COMMENT_MARKER}`);
    while (github.comments.length < 200) github.addComment('author', 'A remark');
    const others = structuredClone(github.comments);
    const own = github.addComment(login, EARLIER);
    const job = await box.job(RULES);
    expect(github.comments).toEqual([...others, { ...own, body: job.summary }]);
  },
);

test('a missing permission for the comment or the upload is a warning', async () => {
  const box = new PullRequest();
  box.github.failing = { POST: 403 };
  box.standIns.mayUpload = false;
  const job = await box.job();
  expect(job).toMatchObject({ isGreen: true, errors: [] });
  expect(job.warnings).toEqual([
    expect.stringContaining('`security-events: write`'),
    expect.stringContaining('`pull-requests: write`'),
  ]);
  expect(headingOf(job.summary)).toBe('lapping: pass');
});

test('no second comment is made when the comments cannot be listed', async () => {
  const box = new PullRequest();
  box.github.failing = { GET: 502 };
  const job = await box.job(RULES);
  expect(job.warnings.at(-1)).toContain('GitHub answered 502');
  expect(box.github.comments).toEqual([]);
});

test('the comment and the upload can be turned off', async () => {
  const box = new PullRequest();
  const job = await box.job({ inputs: { comment: false, sarif: false } });
  expect(job).toMatchObject({ isGreen: true, warnings: [] });
  expect([box.github.requests, box.standIns.uploads]).toEqual([[], []]);
  expect(headingOf(job.summary)).toBe('lapping: pass');
});

test('a job for an older commit leaves the comment alone', async () => {
  const box = new PullRequest();
  const head = { sha: box.head(), repo: { full_name: 'example/project' } };
  box.commit({ 'half.js': FIXED }, 'Divide by two');
  box.github.addComment(box.github.login, EARLIER);
  const job = await box.job({ ...RULES, fields: { head } });
  expect(job.summary).toContain(`For commit ${head.sha}`);
  expect(box.github.comments.map(({ body }) => body)).toEqual([EARLIER]);
});

test('a report that fills a comment still fits with what the action adds', async () => {
  const logs = Array.from({ length: 1500 }, (_, index) => `console.log(${index});\n`).join('');
  const box = new PullRequest({}, { change: { 'half.js': logs } });
  await box.job({ from: 'stranger/project', eventName: 'pull_request_target' });
  expect(box.github.comments[0].body).toContain('Not everything fits in one comment');
});
