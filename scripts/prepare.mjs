// npm runs this in a clone, before `npm pack`, and for an install from a git URL.
// For `npm install -g <git URL>` it gets here through a second global install, which replaces the folder that the first
// is filling. `bundleDependencies` in package.json keeps them apart: npm unpacks a package with a bundle before all else.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = realpathSync(fileURLToPath(new URL('..', import.meta.url)));
const installed = join(process.env.npm_config_global_prefix ?? '/', 'lib/node_modules/lapping');

// The second install leaves a link to the clone, which npm then deletes. Once that install is over, the first needs its folder back.
const isSecondInstall = process.env._PACOTE_NO_PREPARE_ !== undefined;
const isLinkedToClone =
  basename(root).startsWith('git-clone') && existsSync(installed) && realpathSync(installed) === root;
if (isLinkedToClone && !isSecondInstall) {
  unlinkSync(installed);
  mkdirSync(installed);
}

// Under `npm install -g` npm fetches no build tools for the clone.
if (!existsSync(join(root, 'node_modules/esbuild'))) {
  const local = ['--global=false', '--location=project', '--include=dev'];
  execFileSync('npm', ['ci', ...local, '--ignore-scripts', '--no-audit', '--no-fund'], { cwd: root, stdio: 'inherit' });
}
await import('./build.mjs');
