import { join } from 'node:path';
import { Detached } from '../journal/detached.ts';
import { runsDirectory } from '../journal/runs.ts';
import type { Problem } from '../model/error.ts';
import type { RunEvent } from '../model/event.ts';
import type { RunState } from '../model/state.ts';
import { narrateAsLines } from './narrate.ts';
import type { Progress } from './progress.ts';

/** The one thing that a detached process says to the command that started it. */
export type StartMessage = { run: string; log: string } | { problem: Problem };

/** A resume that only makes up for missing receipts begins with the last. */
const BEGINNINGS: RunEvent['type'][] = ['run-started', 'run-resumed', 'receipts-intended'];
/** By then the change has been found, so the caller has heard of a mistyped ref or path. */
const UNDER_WAY: RunEvent['type'][] = ['frozen', 'call-started', 'run-stopped'];
const LONGEST_START_MS = 5000;

let hasTold = false;

export function tellCaller(message: StartMessage): void {
  // The caller may have been killed, which is no reason to stop the run.
  if (!hasTold && process.connected) process.send?.(message, () => {});
  hasTold = true;
}

/** Progress for a process with no terminal: it goes to the run's log, and the caller is told once there is a run. */
export class DetachedProgress implements Progress {
  private taken?: { run: string; record: Detached };

  constructor(private readonly gitDir: string) {}

  observe(event: RunEvent, state: RunState): void {
    // What comes earlier is the repair of a run that was killed.
    if (BEGINNINGS.includes(event.type)) this.take(state.run);
    if (!this.taken) return;
    this.say(...narrateAsLines(event, state));
    const failure = event.type === 'run-stopped' && state.halt?.kind === 'error' && state.halt;
    if (failure) tellCaller({ problem: failure });
    else if (UNDER_WAY.includes(event.type) || (event.type === 'receipts-settled' && state.verdict)) this.announce();
  }

  /** The run is this process's while it sleeps until a limit resets, although it records nothing. */
  sleepsFor(run: string, line: string): void {
    this.take(run);
    this.say(line);
    this.announce();
  }

  say(...lines: string[]): void {
    this.taken?.record.log(lines);
  }

  close(): void {
    this.taken?.record.release();
  }

  private take(run: string): void {
    if (this.taken) return;
    this.taken = { run, record: new Detached(join(runsDirectory(this.gitDir), run)) };
    this.taken.record.take();
    setTimeout(() => this.announce(), LONGEST_START_MS).unref();
  }

  private announce(): void {
    if (this.taken) tellCaller({ run: this.taken.run, log: this.taken.record.logFile });
  }
}
