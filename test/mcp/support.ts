import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { BIN, isRunning } from '../support/sandbox.ts';
import { uncommitted } from '../support/scenario.ts';

export const SOON = { timeout: 120_000, interval: 50 };

/** A turn for a scripted agent, which stays in its call until the test lets it go or its sandbox is removed. */
export const HELD = {
  sh: 'echo $PPID > "$HOME/held"; while [ -d "$HOME" ] && [ ! -e "$HOME/go" ]; do sleep 0.1; done',
};

/** A change whose first review is held. `script` is the rest of what the agent does. */
export function held(turn = {}, script = {}, options = {}) {
  const box = uncommitted({ ...script, review: [{ ...HELD, ...turn }] }, options);
  // Before the sandbox is removed, so that no detached run outlives its test.
  onTestFinished(async () => {
    await box.spawn(['stop']);
  });
  const file = join(box.home, 'held');
  return Object.assign(box, {
    /** Waits for the reviewer's call, and gives the id of its process. */
    async reviewer() {
      await expect.poll(() => box.has(file) && box.read(file).endsWith('\n'), SOON).toBe(true);
      const pid = Number(box.read(file));
      expect(isRunning(pid)).toBe(true);
      return pid;
    },
    letGo: () => box.write({ [join(box.home, 'go')]: '' }),
  });
}

/** Puts the built CLI on the sandbox's PATH. */
export function withLapping(box) {
  box.addProgram('lapping', BIN);
  return box;
}
