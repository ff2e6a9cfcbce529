// A throwaway home with one real git repository, for the demo and the benchmarks.
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const BIN = fileURLToPath(new URL('../../dist/lapping.js', import.meta.url));

export function writeFiles(folder, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}

/** `settings` must name scripted agents for every stage, so that no installed agent CLI is started. */
export function withSandbox(settings, use) {
  const home = mkdtempSync(join(tmpdir(), 'lapping-sandbox-'));
  const repository = join(home, 'project');
  // None of your settings, hooks or keys take part.
  const passed = ['PATH', 'TERM', 'NO_COLOR', 'LANG', 'TMPDIR'].filter((name) => name in process.env);
  const env = {
    ...Object.fromEntries(passed.map((name) => [name, process.env[name]])),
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
    return use({ home, repository, run, git: (...args) => run(['git', ...args]).trimEnd() });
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
