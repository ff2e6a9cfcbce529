// A throwaway home with one real git repository, for the demo and the benchmarks.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const BIN = fileURLToPath(new URL('../../dist/lapping.js', import.meta.url));

export function writeFiles(folder, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}

/** A PATH that holds these programs alone, and a temporary directory within `home`. */
function bareVariables(home, programs) {
  const [bin, tmp] = ['bin', 'tmp'].map((name) => join(home, name));
  for (const folder of [bin, tmp]) mkdirSync(folder);
  for (const name of programs) {
    const found = process.env.PATH.split(delimiter)
      .map((folder) => resolve(folder, name))
      .find(existsSync);
    if (!found) throw new Error(`${name} is not on PATH.`);
    symlinkSync(found, join(bin, name));
  }
  return { PATH: bin, TMPDIR: tmp };
}

/**
 * `settings` must name scripted agents for every stage, so that no installed agent CLI is started.
 * With `programs`, no variable at all is inherited.
 */
export function withSandbox(settings, use, { programs } = {}) {
  const home = mkdtempSync(join(tmpdir(), 'lapping-sandbox-'));
  const repository = join(home, 'project');
  // None of your settings, hooks or keys take part.
  const passed = ['PATH', 'TERM', 'NO_COLOR', 'LANG', 'TMPDIR'].filter((name) => name in process.env);
  const env = {
    ...(programs ? bareVariables(home, programs) : Object.fromEntries(passed.map((name) => [name, process.env[name]]))),
    HOME: home,
    GIT_CONFIG_NOSYSTEM: '1',
  };

  /** Returns what the program printed, unless `options` sends that elsewhere. */
  function run([program, ...args], { allowed = [0], ...options } = {}) {
    const command = program === 'lapping' ? [process.execPath, [BIN, ...args]] : [program, args];
    const { status, stdout, stderr } = spawnSync(...command, {
      cwd: repository,
      env,
      encoding: 'utf8',
      maxBuffer: 2 ** 28,
      ...options,
    });
    if (!allowed.includes(status))
      throw new Error(`${program} ${args.join(' ')} exited with ${status}\n${stderr ?? ''}`);
    return stdout;
  }

  try {
    mkdirSync(repository);
    writeFiles(home, {
      '.gitconfig':
        '[user]\nname = lapping sandbox\nemail = sandbox@example.invalid\n[core]\npager = cat\n[safe]\ndirectory = *\n',
      '.config/lapping/config.jsonc': JSON.stringify(settings),
    });
    return use({ home, repository, env, run, git: (...args) => run(['git', ...args]).trimEnd() });
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}

/** A branch with `change` uncommitted on top of `committed`. */
export function startChange({ repository, git }, committed, change, { message, branch }) {
  writeFiles(repository, committed);
  git('init', '--quiet', '--initial-branch=main');
  git('add', '.');
  git('commit', '--quiet', '--message', message);
  git('switch', '--quiet', '--create', branch);
  writeFiles(repository, change);
}
