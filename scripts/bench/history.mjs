// What the replays share: their arguments, and reading a repository's history.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';

export function readArguments(script, defaultCount) {
  const options = { each: { type: 'string', default: String(defaultCount) }, skip: { type: 'string', default: '0' } };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const [each, skip] = [Number(values.each), Number(values.skip)];
  if (positionals.length === 0 || !(each > 0) || !(skip >= 0)) {
    console.error(`Expected clones to read: node scripts/bench/${script} [--each N] [--skip N] REPOSITORY...`);
    process.exit(2);
  }
  return { each, skip, repositories: positionals.map((path) => openHistory(resolve(path))) };
}

/** Reads trees as a run does. A bare clone will do, since nothing is checked out. */
export function openStore({ path, git }, { TreeStore, Git }) {
  const scratch = mkdtempSync(join(tmpdir(), 'lapping-replay-'));
  process
    .setMaxListeners(process.getMaxListeners() + 1)
    .on('exit', () => rmSync(scratch, { recursive: true, force: true }));
  const [objectsDir, objectFormat] = git(
    'rev-parse',
    '--path-format=absolute',
    '--git-path',
    'objects',
    '--show-object-format',
  ).split('\n');
  return new TreeStore({ git: new Git(path, { PATH: process.env.PATH }), objectsDir, objectFormat }, scratch);
}

function openHistory(path) {
  function git(...args) {
    const { status, stdout, stderr } = spawnSync('git', ['-C', path, ...args], {
      encoding: 'utf8',
      maxBuffer: 2 ** 30,
    });
    if (status !== 0) throw new Error(`git ${args.join(' ')} failed in ${path}: ${stderr}`);
    return stdout;
  }

  /** Commits with one parent, newest first, with the lines changed in each file. */
  function commits(limit) {
    const log = git(
      'log',
      '--min-parents=1',
      '--max-parents=1',
      '--no-renames',
      '--numstat',
      '--format=%x00%H %ct %s',
      `-${limit}`,
    );
    return log
      .split('\0')
      .slice(1)
      .map((entry) => {
        const [head, ...rows] = entry.split('\n').filter(Boolean);
        const [id, time, ...words] = head.split(' ');
        const files = rows
          .map((row) => row.split('\t'))
          .map(([added, removed, file]) => ({ path: file, lines: Number(added) + Number(removed) }));
        return { id, time: Number(time), subject: words.join(' '), files };
      });
  }
  return { path, name: basename(path.replace(/\/(repo|\.git)$/, '')), git, commits };
}
