import { setTimeout as sleep } from 'node:timers/promises';

const INTERRUPTS: readonly string[] = ['SIGINT', 'SIGTERM', 'SIGHUP'];
const ARRIVAL_WAIT_MS = 1000;
const ARRIVAL_POLL_MS = 10;

let hasArrived = false;

export function onInterrupt(handle: () => void): void {
  for (const signal of INTERRUPTS) {
    process.on(signal, () => {
      hasArrived = true;
      handle();
    });
  }
}

/**
 * Ctrl-C and a shutdown signal a child and this process together, but Node may tell of the child's death first.
 * Waiting for our own signal keeps that death from being taken for a failure.
 */
export async function awaitSharedInterrupt(child: { signal?: string }): Promise<void> {
  if (!child.signal || !INTERRUPTS.includes(child.signal)) return;
  for (let waited = 0; !hasArrived && waited < ARRIVAL_WAIT_MS; waited += ARRIVAL_POLL_MS) await sleep(ARRIVAL_POLL_MS);
}
