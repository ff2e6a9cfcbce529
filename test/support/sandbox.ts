import { execFileSync } from 'node:child_process';
import {
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import { findProgram } from '../../src/process/environment.ts';

export const BIN = fileURLToPath(new URL('../../dist/lapping.js', import.meta.url));

// Only these are on a sandbox's PATH, so no agent CLI of this machine can be found from it.
const TOOLS =
  'git sh bash env cat chmod cp dirname basename head kill ln mkdir mv rm sed sleep touch tr true uname'.split(' ');

/** A throwaway HOME, TMPDIR and PATH with one real git repository. Its environment is built from nothing. */
export class Sandbox {
  readonly directory = realpathSync(mkdtempSync(join(tmpdir(), 'lapping-test-')));
  readonly home = join(this.directory, 'home');
  readonly bin = join(this.directory, 'bin');
  readonly tmp = join(this.directory, 'tmp');
  root = join(this.directory, 'repo');
  readonly env = { PATH: this.bin, HOME: this.home, TMPDIR: this.tmp, GIT_CONFIG_NOSYSTEM: '1' };

  constructor(files?, initArgs = [], onFinished = onTestFinished) {
    onFinished(() => rmSync(this.directory, { recursive: true, force: true, maxRetries: 5 }));
    for (const folder of [this.home, this.bin, this.tmp, this.root]) mkdirSync(folder);
    symlinkSync(process.execPath, join(this.bin, 'node'));
    for (const tool of TOOLS) this.addProgram(tool);
    writeFileSync(
      join(this.home, '.gitconfig'),
      '[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n',
    );
    this.git('init', '--quiet', ...initArgs);
    if (files) this.commit(files, 'Start the project');
  }

  addProgram(name, target = findProgram(name)) {
    if (target) symlinkSync(target, join(this.bin, name));
  }

  git(...args) {
    return execFileSync('git', args, { cwd: this.root, env: this.env, encoding: 'utf8', stdio: 'pipe' }).trimEnd();
  }

  path(name) {
    return name.startsWith('/') ? name : join(this.root, name);
  }

  /** A null content deletes the file. */
  write(files, mode?) {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(this.path(name)), { recursive: true });
      if (content === null) rmSync(this.path(name), { recursive: true });
      else writeFileSync(this.path(name), content, { mode });
    }
  }

  read(name, encoding = 'utf8') {
    return readFileSync(this.path(name), encoding);
  }

  has(name) {
    return existsSync(this.path(name));
  }

  commit(files, message) {
    this.write(files);
    this.git('add', '--all');
    this.git('commit', '--quiet', '--message', message);
    return this.head();
  }

  head() {
    return this.git('rev-parse', 'HEAD');
  }

  status() {
    return this.git('status', '--porcelain', '--untracked-files=all');
  }

  /** The branch, the index and every file's mode and bytes: all that must be equal for two repositories to be the same. */
  state({ except = [] } = {}) {
    const entries = readdirSync(this.root, { recursive: true, withFileTypes: true })
      .map((entry) => ({ entry, name: relative(this.root, join(entry.parentPath, entry.name)) }))
      .filter(({ entry, name }) => !/^\.git(\/|$)/.test(name) && !entry.isDirectory() && !except.includes(name));
    const describe = ({ entry, name }) =>
      entry.isSymbolicLink()
        ? `link to ${readlinkSync(this.path(name))}`
        : `${(lstatSync(this.path(name)).mode & 0o777).toString(8)} ${this.read(name, 'latin1')}`;
    return {
      files: Object.fromEntries(entries.map((each) => [each.name, describe(each)])),
      index: this.git('ls-files', '--stage', '-v'),
      status: this.git('--no-optional-locks', 'status', '--porcelain=v2', '--branch', '--untracked-files=no'),
      refs: this.git('for-each-ref'),
    };
  }

  /** Prunes every object that no ref and no index entry holds. */
  collectGarbage() {
    this.git('reflog', 'expire', '--expire=now', '--all');
    this.git('gc', '--quiet', '--prune=now');
  }

  message(commit = 'HEAD') {
    return this.git('log', '-1', '--format=%B', commit);
  }

  committedPaths(commit = 'HEAD') {
    return this.git('diff-tree', '-r', '-z', '--root', '--no-commit-id', '--name-only', commit)
      .split('\0')
      .filter(Boolean);
  }

  hook(name, script) {
    this.write({ [`.git/hooks/${name}`]: `#!/bin/sh\n${script}\n` }, 0o755);
  }

  /** Adds a bare remote and pushes the current branch to it. */
  addRemote(name = 'origin') {
    const remote = join(this.directory, `${name}.git`);
    this.git('init', '--quiet', '--bare', remote);
    this.git('remote', 'add', name, remote);
    this.git('push', '--quiet', '--set-upstream', name, 'HEAD');
    return remote;
  }

  userSettings(settings) {
    this.write({ [join(this.home, '.config/lapping/config.jsonc')]: JSON.stringify(settings) });
  }

  /** Starts the built CLI. */
  spawn(args, options = {}) {
    const env = { ...this.env, ...options.env };
    return execa(process.execPath, [...(options.preload ? ['--import', options.preload] : []), BIN, ...args], {
      cwd: this.root,
      reject: false,
      stdin: 'ignore',
      ...options,
      env,
      extendEnv: false,
    });
  }

  /** Runs the built CLI and returns its JSON report, with the exit code and the progress lines. */
  async lapping(args = [], options = {}) {
    const { stdout, stderr, exitCode } = await this.spawn(['--format', 'json', ...args], options);
    if (!stdout) throw new Error(`lapping printed no report (exit ${exitCode}): ${stderr}`);
    return { ...JSON.parse(stdout), exitCode, stderr };
  }

  /** Every file under a folder, as text, by relative path. */
  filesUnder(folder) {
    const entries = readdirSync(this.path(folder), { recursive: true, withFileTypes: true }).filter((entry) =>
      entry.isFile(),
    );
    const paths = entries.map((entry) => join(entry.parentPath, entry.name));
    return Object.fromEntries(
      paths.map((path) => [path.slice(this.path(folder).length + 1), readFileSync(path, 'latin1')]),
    );
  }
}

export function statuses(report, name) {
  return report.stages.find((stage) => stage.name === name).rounds.map((round) => round.status);
}

export function outcomes(report) {
  return Object.fromEntries(report.findings.map(({ claim, outcome }) => [claim, outcome]));
}

export function isRunning(pid) {
  try {
    return !execFileSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' })
      .trim()
      .startsWith('Z');
  } catch (error) {
    if (error.status === 1) return false;
    throw error;
  }
}
