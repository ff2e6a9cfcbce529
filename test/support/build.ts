import { execFileSync } from 'node:child_process';

/** The tests drive the built CLI, so it is built from the current source first. */
export default function setup() {
  execFileSync(process.execPath, ['scripts/build.mjs'], { stdio: 'inherit' });
}
