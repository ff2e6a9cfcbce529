// Finds commits that mend a recent commit, and puts each through the built CLI as the fix for that commit.
// The agent is SCRIPTED: it raises one finding, confirms it and applies the real patch.
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { loadSource } from '../support/load-source.mjs';
import { withSandbox, writeFiles } from '../support/sandbox.mjs';
import { readArguments } from './history.mjs';

const COMMITS_SEARCHED = 4000;
const MAX_DAYS_APART = 30;
const SAYS_FIX = /\b(fix(e[sd])?|regression|correct(ed)?|bug)\b/i;
const SAYS_TRIVIAL = /\b(typos?|docs?|docstrings?|javadoc|comments?|lint|spelling|format(ting)?)\b/i;

const { each, skip, repositories } = readArguments('real-fixes.mjs', 5);
const { isSourcePath, isTestPath } = await loadSource('model/path-kinds.ts');
const command = [process.execPath, fileURLToPath(new URL('real-fixes-agent.mjs', import.meta.url))];
const settings = { agents: { scripted: { command } }, stages: [{ agent: 'scripted', rounds: 1 }] };

/** The one commit that wrote every source line which this one removes or rewrites. */
function findMended({ git }, { id, files }) {
  const authors = new Set();
  for (const { path } of files.filter((file) => isSourcePath(file.path) && !isTestPath(file.path))) {
    const hunks = [...git('diff', '-U0', `${id}^`, id, '--', path).matchAll(/^@@ -(\d+)(?:,(\d+))? /gm)];
    const ranges = hunks.flatMap(([, start, length = '1']) => (length === '0' ? [] : `-L${start},+${length}`));
    if (ranges.length === 0) continue;
    for (const [author] of git('blame', '--porcelain', ...ranges, `${id}^`, '--', path).matchAll(
      /^[0-9a-f]{40}(?= )/gm,
    ))
      authors.add(author);
  }
  return authors.size === 1 ? [...authors][0] : undefined;
}

/** The run's report, or undefined when the fix does not apply straight onto the commit that it mends. */
function replay(repository, mended, fix) {
  return withSandbox(settings, ({ home, run, git }) => {
    git('clone', '--quiet', '--shared', '--no-checkout', repository.path, '.');
    git('switch', '--quiet', '--create', 'replay', mended.id);
    writeFiles(home, { 'fix.patch': repository.git('diff', '--binary', `${fix.id}^`, fix.id) });
    if (run(['sh', '-c', 'git apply --check "$0" || echo clash', join(home, 'fix.patch')])) return undefined;
    const flags = ['--base', 'HEAD^', '--goal', mended.subject, '--yes', '--no-commit', '--format', 'json'];
    return JSON.parse(run(['lapping', ...flags], { allowed: [0, 10, 20] }));
  });
}

const tally = {};
for (const repository of repositories) {
  const commits = repository.commits(COMMITS_SEARCHED);
  let found = 0;
  for (const fix of commits.filter(({ subject }) => SAYS_FIX.test(subject) && !SAYS_TRIVIAL.test(subject))) {
    const author = findMended(repository, fix);
    const mended = commits.find(({ id }) => id === author);
    const report = mended && fix.time - mended.time <= MAX_DAYS_APART * 86_400 && replay(repository, mended, fix);
    if (!report || found++ < skip) continue;
    const [{ outcome, reason } = { outcome: report.verdict, reason: report.obstacles[0]?.message }] = report.findings;
    tally[outcome] = (tally[outcome] ?? 0) + 1;
    const why = outcome === 'fixed' ? '' : `\n    ${reason}`;
    console.log(
      `${outcome} ${repository.name} ${fix.id.slice(0, 10)} mends ${mended.id.slice(0, 10)} ${JSON.stringify(fix.subject)}${why}`,
    );
    if (found === skip + each) break;
  }
}
console.table(tally);
