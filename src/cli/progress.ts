import type { RunEvent } from '../model/event.ts';
import type { RunState } from '../model/state.ts';
import { narrateAsLines } from './narrate.ts';
import { isTerminal } from './output.ts';

export interface Progress {
  observe(event: RunEvent, state: RunState): void;
  close(): void;
}

/** Progress goes to stderr: live at a terminal, plain lines anywhere else. */
export async function createProgress(): Promise<Progress> {
  if (!isTerminal(process.stderr)) return { observe: printPlainly, close: () => {} };
  const { LiveProgress } = await import('./live-progress.ts');
  return new LiveProgress();
}

function printPlainly(event: RunEvent, state: RunState): void {
  for (const line of narrateAsLines(event, state)) process.stderr.write(`${line}\n`);
}
