// npm runs this in a clone, before `npm pack`, and for an install from a git URL.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';

// Under `npm install -g` it fetches no build tools for the clone.
if (!existsSync(new URL('../node_modules/esbuild', import.meta.url))) {
  const install = ['ci', '--global=false', '--location=project', '--include=dev', '--ignore-scripts'];
  execFileSync('npm', [...install, '--no-audit', '--no-fund'], {
    cwd: new URL('..', import.meta.url),
    stdio: 'inherit',
  });
}
await import('./build.mjs');
