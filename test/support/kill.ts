import { fileURLToPath } from 'node:url';
import { expect, vi } from 'vitest';

const PRELOAD = fileURLToPath(new URL('../crash/kill-at.mjs', import.meta.url));

/** Runs the built CLI until it reaches a point that test/crash/kill-at.mjs names, where it gets SIGKILL. */
export async function killAt(box, point, args) {
  const { signal, stdout, stderr } = await box.spawn(args, { preload: PRELOAD, env: { CRASH_AT: point } });
  expect(signal, `It never got to "${point}":\n${stderr}\n${stdout}`).toBe('SIGKILL');
}

/** Runs the built CLI to its end, and returns its report with the points that it passed. */
export async function listPoints(box, args) {
  box.write({ '../points': '' });
  const report = await box.lapping(args, { preload: PRELOAD, env: { CRASH_LOG: box.path('../points') } });
  return { report, points: box.read('../points').trim().split('\n') };
}

/** A shell command that says it has been reached, then waits to be let go. */
export function holdUp(box, name = 'held') {
  const [reached, go] = [box.path(`../${name}`), box.path(`../${name}-go`)];
  return {
    sh: `echo $$ > ${reached}.new; mv ${reached}.new ${reached}; until [ -e ${go} ] || [ ! -e ${reached} ]; do sleep 0.05; done`,
    async reached() {
      await vi.waitFor(() => expect(box.has(reached)).toBe(true), 50_000);
      return Number(box.read(reached));
    },
    release: () => box.write({ [go]: '' }),
  };
}
