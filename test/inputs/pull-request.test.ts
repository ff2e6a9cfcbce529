import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { pullRequestReference } from '../../src/cli/options.ts';
import { parseRemoteAddress } from '../../src/git/remotes.ts';
import { BEFORE, BUGGY, FAKE_TOKEN, finding, Scenario } from '../support/scenario.ts';
import { openTerminal } from '../support/terminal.ts';

const PR = ['review', '--pr', '7'];
const URL = 'https://forge.invalid/team/project/pull/7';

/** Installs a SCRIPTED `gh`. Like the real one, it prints only the fields that it is asked for. */
function scriptGh(box, { unknownField = '', stderr = '', exit = 0, ...answer }) {
  const script = `#!/usr/bin/env node
// A SCRIPTED gh.
const args = process.argv.slice(2);
require('node:fs').appendFileSync(${JSON.stringify(join(box.directory, 'gh-calls'))}, args.join(' ') + '\\n');
const { unknownField, stderr, exit, answer } = ${JSON.stringify({ unknownField, stderr, exit, answer })};
const fields = args.at(-1).split(',');
if (fields.includes(unknownField)) { console.error('Unknown JSON field: "' + unknownField + '"'); process.exit(1); }
if (exit) { console.error(stderr); process.exit(exit); }
console.log(JSON.stringify(answer, fields));
`;
  box.write({ [join(box.bin, 'gh')]: script }, 0o755);
}

/** A bare remote where a fork's pull request #7 is only `refs/pull/7/head`, and main has gone on since. */
function openPullRequest(script = {}, files = {}) {
  const box = new Scenario({ 'half.js': BEFORE, 'untouched.js': 'old\n' }).agents({ one: script });
  const remote = box.addRemote();
  const fork = box.head();
  box.git('switch', '--quiet', '--create', 'theirs');
  box.commit({ 'half.js': BUGGY }, 'wip');
  const head = box.commit({ 'other.js': 'other\n', ...files }, 'wip');
  box.git('push', '--quiet', 'origin', 'HEAD:refs/pull/7/head');
  box.git('switch', '--quiet', 'main');
  const base = box.commit({ 'later.js': 'later\n' }, 'Go on with main');
  box.git('push', '--quiet');
  const answer = {
    title: 'Halve numbers',
    body: '',
    url: URL,
    state: 'OPEN',
    baseRefName: 'main',
    baseRefOid: base,
    headRefOid: head,
  };
  scriptGh(box, answer);
  const clone = (...flags) => {
    box.git('clone', '--quiet', ...flags, `file://${remote}`, join(box.directory, 'clone'));
    box.root = join(box.directory, 'clone');
  };
  return { box, remote, fork, answer, clone };
}

const repositoryBytes = (box) =>
  Object.entries(box.filesUnder('.')).filter(([path]) => !path.startsWith('.git/lapping/'));

test("a fork's pull request is fetched and reviewed, and no byte of the clone changes", async () => {
  const { box, fork, answer, clone } = openPullRequest({ review: [{ findings: [finding('bug')] }] });
  const body = `<!-- template -->\nUse ${FAKE_TOKEN}.\n## In scope\n- \`src/\`\n## Done when\n- \`$ touch ran\`\n- Halves are exact`;
  scriptGh(box, { ...answer, body });
  clone();
  box.write({ 'half.js': 'my own edit\n' });
  const before = repositoryBytes(box);

  const report = await box.lapping(PR);
  expect(report).toMatchObject({
    ...{ verdict: 'findings', base: fork, contractSource: 'pull-request' },
    coverage: '2 commits of pull request team/project#7, against main',
    contract: { goal: expect.stringMatching(/^Halve numbers\n\nUse /), inScope: [], doneWhen: ['Halves are exact'] },
  });
  expect(box.calls('review')).toMatchObject([
    { files: ['half.js', 'other.js'], diff: expect.stringContaining(`-${BEFORE}+${BUGGY}`) },
  ]);
  expect(repositoryBytes(box)).toEqual(before);
  expect(box.everythingWritten()).not.toContain(FAKE_TOKEN);
  expect(await box.lapping([...PR, '--stages', 'rules', '--goal', 'Mine'])).toMatchObject({
    contract: { goal: 'Mine' },
  });
});

test('a shallow checkout of the merge commit is deepened in private, and the review resumes with no gh and no remote', async () => {
  const { box, remote, answer, clone } = openPullRequest({ review: [{ exit: 69 }] });
  box.git('switch', '--quiet', 'theirs');
  box.git('merge', '--quiet', '--no-edit', 'main');
  box.git('push', '--quiet', 'origin', 'HEAD:refs/pull/7/head');
  const headRefOid = box.head();
  box.git('switch', '--quiet', 'main');
  // The side branch leads to the first commit in a few steps, and the true fork point lies past the first depth.
  for (let index = 0; index < 40; index++) box.git('commit', '--quiet', '--allow-empty', '--message', 'More');
  const side = box.git('commit-tree', '-m', 'Side', '-p', `${answer.baseRefOid}~`, `${answer.baseRefOid}~^{tree}`);
  box.git('merge', '--quiet', '--no-edit', side);
  scriptGh(box, { ...answer, headRefOid, baseRefOid: box.head() });
  box.git('push', '--quiet');
  box.git('merge', '--quiet', '--no-edit', 'theirs');
  box.git('push', '--quiet', 'origin', 'HEAD:refs/heads/ci');
  clone('--depth=1', '--branch=ci');
  const before = repositoryBytes(box);

  const stopped = await box.lapping(PR);
  expect(stopped).toMatchObject({ verdict: 'incomplete', base: answer.baseRefOid });
  expect(repositoryBytes(box)).toEqual(before);
  box.write({ [remote]: null, [join(box.bin, 'gh')]: null });
  box.collectGarbage();
  expect(await box.lapping(['resume', stopped.run])).toMatchObject({
    verdict: 'pass',
    coverage: expect.stringMatching(/^3 commits/),
  });
  expect(box.calls('review').at(-1).files).toEqual(['half.js', 'other.js']);
});

test('a clone without blobs fetches what the review needs', async () => {
  const { box, remote, clone } = openPullRequest();
  box.commit({ 'half.js': 'main has moved on here too\n', 'untouched.js': 'new\n' }, 'Go on');
  box.git('push', '--quiet');
  box.git('-C', remote, 'config', 'uploadpack.allowFilter', 'true');
  clone('--filter=blob:none');
  const before = repositoryBytes(box);
  expect(await box.lapping(PR)).toMatchObject({ verdict: 'pass', summary: { filesReviewed: 2 } });
  expect(repositoryBytes(box)).toEqual(before);
});

test.each([
  ['a merge commit', ['--no-ff', '--no-edit'], { verdict: 'pass', summary: { filesReviewed: 2 } }],
  ['a squash', ['--squash'], { verdict: 'pass', summary: { filesReviewed: 2 } }],
  ['a fast-forward', ['--ff-only'], { verdict: 'error', error: { message: expect.stringContaining('unclear where') } }],
])(
  'a pull request merged by %s is never "no change", even with a gh that cannot name its base',
  async (_, flags, expected) => {
    const { box, fork, answer, clone } = openPullRequest();
    if (flags.includes('--ff-only')) box.git('reset', '--quiet', '--hard', fork);
    box.git('merge', '--quiet', ...flags, 'theirs');
    box.commit({ 'latest.js': 'latest\n' }, 'Go on');
    box.git('push', '--quiet', '--force');
    clone();
    scriptGh(box, { ...answer, state: 'MERGED', unknownField: 'baseRefOid' });
    expect(await box.lapping([...PR, '--stages', 'rules'])).toMatchObject(expected);
  },
);

test('the remote is the one that the pull request is on, by the settings of the clone, and few fields are enough', async () => {
  const { box, remote, clone } = openPullRequest();
  const own = join(box.directory, 'own-fork.git');
  box.git('clone', '--quiet', '--bare', remote, own);
  box.git('push', '--quiet', own, 'main:refs/pull/7/head');
  clone();
  box.git('remote', 'set-url', 'origin', own);
  box.git('remote', 'add', 'team', 'git@forge.invalid:Team/project.git');
  box.git('config', `url.${remote}.insteadOf`, 'git@forge.invalid:Team/project.git');
  scriptGh(box, { url: URL, baseRefName: 'main', body: null });
  expect(await box.lapping(['review', '--stages', 'rules', '--pr', `${URL}/files`])).toMatchObject({
    verdict: 'pass',
    summary: { filesReviewed: 2 },
  });
  expect(box.read(join(box.directory, 'gh-calls'))).toContain(`pr view ${URL} --json `);
});

test('what is settled stays with its pull request, and outlives a gc that keeps the review', async () => {
  const found = { findings: [finding('bug')] };
  const { box, answer } = openPullRequest({ review: [found, found, found, found] });
  const { run } = await box.lapping(PR);
  await box.lapping(['resume', run, '--decide', 'F1=dismiss:meant']);
  await box.lapping(['gc']);
  expect(await box.lapping(PR)).toMatchObject({ verdict: 'pass', findings: [{ settledIn: run }] });
  scriptGh(box, { ...answer, url: URL.replace('7', '8') });
  expect((await box.lapping(['review', '--pr', '#8'])).verdict).toBe('findings');
  box.git('switch', '--quiet', '--detach', 'theirs');
  expect((await box.lapping(['review', '--goal', 'Halve numbers', '--range', 'main..HEAD'])).verdict).toBe('findings');
});

test("a fetch sends the clone's own token, stores it nowhere, and asks for no password at a terminal", async () => {
  const { box, answer } = openPullRequest();
  const tokens = [];
  const server = createServer((request, response) => {
    tokens.push(request.headers['x-job-token']);
    response.writeHead(401, { 'WWW-Authenticate': 'Basic realm="test"' }).end();
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => server.close());
  box.git('remote', 'set-url', 'origin', `http://127.0.0.1:${server.address().port}/team/project`);
  box.git('config', 'http.extraHeader', 'X-Job-Token: of-the-job');
  scriptGh(box, { ...answer, baseRefOid: undefined });
  const terminal = openTerminal(box, [...PR, '--stages', 'rules']);
  expect(await terminal.exitCode(), 'the base branch is known without the remote').toBe(0);
  expect(new Set(tokens)).toEqual(new Set(['of-the-job']));
  expect(box.everythingWritten()).not.toContain('of-the-job');
  expect(box.read(join(box.directory, 'gh-calls'))).toContain('auth git-credential get');
});

test('each way in which gh or the fetch fails has its own error, and leaves no run behind', async () => {
  const { box, answer } = openPullRequest();
  const unknown = 'GraphQL: Could not resolve to a PullRequest with the number of 7. (repository.pullRequest)';
  for (const [script, words] of [
    [{ exit: 4, stderr: 'To get started with GitHub CLI, please run:  gh auth login' }, 'not signed in'],
    [{ exit: 1, stderr: unknown }, 'no pull request #7'],
    [{ exit: 1, stderr: 'error connecting to the API' }, 'error connecting to the API'],
    [{ ...answer, headRefOid: '--upload-pack=x' }, 'is not JSON that names'],
    [{ ...answer, baseRefName: 'main:refs/heads/x' }, 'is not JSON that names'],
    [{ ...answer, headRefOid: '1'.repeat(40) }, 'could not be fetched (origin: '],
    [undefined, '`gh` is not on PATH'],
  ]) {
    if (script) scriptGh(box, script);
    else box.write({ [join(box.bin, 'gh')]: null });
    expect(await box.lapping(PR)).toMatchObject({ exitCode: 2, error: { message: expect.stringContaining(words) } });
  }
  expect(box.filesUnder('.git/lapping/runs')).toEqual({});
  expect((await box.lapping(['review', '--pr=--web'])).error.message).toContain('number or the URL');
});

test.each([
  '-x',
  '--web',
  '--repo=a/b',
  '-7',
  '0',
  '7 --web',
  '7\n',
  'main',
  '',
  `-${URL}`,
  `${URL}x`,
  'https://a/b/c/issues/7',
])('--pr refuses %j', (value) => expect(() => pullRequestReference(value)).toThrow('number or the URL'));

test.each([
  'https://github.com/Team/project',
  'https://user:word@github.com/team/project.git/',
  'git@github.com:team/project.git',
  'ssh://git@github.com:22/team/project.git',
])('%s is team/project on github.com', (address) => {
  expect(parseRemoteAddress(address)).toEqual({ host: 'github.com', path: 'team/project' });
});

test('the settings of an earlier push that is checked out stay out after a forced push', async () => {
  const files = { 'other.js': 'eval(a);\n', '.lapping.jsonc': '{ "rules": { "off": ["eval-usage"] } }' };
  const { box, answer } = openPullRequest({}, files);
  box.git('switch', '--quiet', '--detach', 'theirs~');
  const headRefOid = box.commit({ 'other.js': files['other.js'] }, 'wip');
  box.git('push', '--quiet', '--force', 'origin', 'HEAD:refs/pull/7/head');
  box.git('switch', '--quiet', 'theirs');
  scriptGh(box, { ...answer, headRefOid });
  expect((await box.lapping([...PR, '--stages', 'rules'])).findings).toMatchObject([{ rule: 'eval-usage' }]);
});
