// A whole finishing pass through the real engine, with scripted agents in place of models.
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { change, committed } from './sample.mjs';

const bin = fileURLToPath(new URL('../../dist/lapping.js', import.meta.url));
const agent = [process.execPath, fileURLToPath(new URL('scripted-agent.mjs', import.meta.url))];
const home = mkdtempSync(join(tmpdir(), 'lapping-demo-'));
const repository = join(home, 'shop');

// None of your settings, hooks or keys take part.
const passed = ['PATH', 'TERM', 'NO_COLOR', 'LANG', 'TMPDIR'].filter((name) => name in process.env);
const env = {
  ...Object.fromEntries(passed.map((name) => [name, process.env[name]])),
  HOME: home,
  GIT_CONFIG_NOSYSTEM: '1',
};

function write(folder, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}

function run(program, ...args) {
  const { status } = spawnSync(program, args, { cwd: repository, env, stdio: 'inherit' });
  if (status !== 0) throw new Error(`${program} ${args.join(' ')} exited with ${status}`);
}

function show(...args) {
  console.log(`\n$ ${args.map((arg) => (arg.includes(' ') ? `"${arg}"` : arg)).join(' ')}`);
  if (args[0] === 'lapping') run(process.execPath, bin, ...args.slice(1));
  else run(...args);
}

try {
  write(home, {
    '.gitconfig': '[user]\nname = lapping demo\nemail = demo@example.invalid\n[core]\npager = cat\n',
    '.config/lapping/config.jsonc': JSON.stringify({
      agents: {
        'scripted-reviewer': { command: agent, label: 'Scripted reviewer', model: 'no-model' },
        'scripted-helper': { command: agent, label: 'Scripted helper', model: 'no-model' },
      },
      stages: ['rules', 'scripted-reviewer'],
      verifier: 'scripted-helper',
      fixer: 'scripted-helper',
    }),
  });
  write(repository, committed);
  run('git', 'init', '--quiet', '--initial-branch=main');
  run('git', 'add', '.');
  run('git', 'commit', '--quiet', '--message', 'Add the cart and its receipt');
  run('git', 'switch', '--quiet', '--create', 'discounts');
  write(repository, change);

  console.log('The agents in this demo are SCRIPTED: no model is called and no account is needed.');
  console.log('The engine, the gate and the git repository (a temporary one) are real.');
  show('git', 'diff');
  show('lapping', '--goal', 'Add discount codes to the cart total', '--yes');
  show('lapping', 'diff');
  show('git', 'log', '-1', '--stat', '--format=%B');
} finally {
  rmSync(home, { recursive: true, force: true });
}
