// A sample repository in which lapping can be timed again and again, each time as if it had never run there.
import assert from 'node:assert/strict';
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { startChange, withSandbox, writeFiles } from '../../support/sandbox.mjs';
import { sampleChange } from './sample.mjs';
import { pause, timed } from './timing.mjs';

const AGENT = fileURLToPath(new URL('agent.mjs', import.meta.url));
const CLEAN_UP_LIMIT_MS = 120_000;

export const AGENT_WAIT_MS = 2000;

export function withBareSandbox(use) {
  return withSandbox({}, use, { programs: ['git'] });
}

function settingsFor(log) {
  const agent = (...args) => ({ command: [process.execPath, AGENT, log, ...args], model: 'no-model' });
  return {
    agents: { first: agent(), second: agent(), third: agent(), slow: agent(String(AGENT_WAIT_MS)) },
    stages: ['rules', 'first', 'second', 'third'],
  };
}

/** A large copy is deleted after the prompt has returned, which must not slow what is timed next. */
function awaitCleanUp(folder) {
  for (const started = Date.now(); readdirSync(folder).length > 0; pause(50))
    assert.ok(Date.now() - started < CLEAN_UP_LIMIT_MS, `A work directory was left in ${folder}.`);
}

/** Writes the files of another repository's HEAD into ours, and only reads that one. */
function copyHead({ home, repository, env, run }, source) {
  const gitDir = run(['git', '-C', source, 'rev-parse', '--absolute-git-dir']).trimEnd();
  const checkOut = ['git', `--git-dir=${gitDir}`, `--work-tree=${repository}`, 'read-tree', '--reset', '-u', 'HEAD'];
  run(checkOut, { env: { ...env, GIT_INDEX_FILE: join(home, 'source-index') } });
}

export function withProject(size, use) {
  return withBareSandbox((sandbox) => {
    const { home, repository, env, run, git } = sandbox;
    const [log, untouched, gitDir] = [join(home, 'calls.log'), join(home, 'untouched.git'), join(repository, '.git')];
    writeFiles(home, { '.config/lapping/config.jsonc': JSON.stringify(settingsFor(log)) });
    // A repack in the background would be timed with the runs.
    git('config', '--global', 'gc.auto', '0');
    const { committed, change } = sampleChange(size);
    if (size.around) copyHead(sandbox, size.around);
    startChange(sandbox, committed, {}, { message: 'List orders', branch: 'refunds' });
    git('repack', '--quiet', '-a', '-d', '--window=0');
    // Git rereads every file that is as new as the index, which in a repository at work few are.
    pause(1000);
    git('update-index', '--refresh');
    writeFiles(repository, change);
    cpSync(gitDir, untouched, { recursive: true, preserveTimestamps: true });

    /** Milliseconds until the prompt returns. It throws unless the run passed, with these calls and commits. */
    function lapping(args, { calls, commits = 0 }, options) {
      writeFileSync(log, '');
      const { result, milliseconds } = timed(() =>
        run(['lapping', ...args, '--goal', 'Work out refunds', '--format', 'json'], options),
      );
      const report = JSON.parse(result);
      assert.deepEqual(
        {
          verdict: report.verdict,
          findings: report.findings,
          files: report.size.before.files,
          calls: report.calls,
          callsReceived: readFileSync(log, 'utf8'),
          commits: Number(git('rev-list', '--count', 'main..HEAD')),
          uncommitted: git('status', '--porcelain').split('\n').filter(Boolean).length,
        },
        {
          verdict: 'pass',
          findings: [],
          files: size.changed,
          calls,
          callsReceived: 'review\n'.repeat(calls),
          commits,
          uncommitted: commits > 0 ? 0 : size.changed,
        },
      );
      awaitCleanUp(env.TMPDIR);
      for (const folder of [gitDir, join(home, '.cache')]) rmSync(folder, { recursive: true, force: true });
      cpSync(untouched, gitDir, { recursive: true, preserveTimestamps: true });
      return milliseconds;
    }

    return use({ ...sandbox, lapping });
  });
}
