import { log } from '@clack/prompts';
import type { RunEvent } from '../model/event.ts';
import type { RunState } from '../model/state.ts';
import { narrate } from './narrate.ts';
import { paintFor } from './output.ts';

const FRAMES = ['◒', '◐', '◓', '◑'];
const TICK_MS = 200;
const CLEAR_LINE = '\r\u001b[2K';

/** Not clack's spinner, which answers Ctrl-C with exit 0: that would read as a pass and leave the agent running. */
export class LiveProgress {
  private readonly startedAt = Date.now();
  private readonly paint = paintFor(process.stderr);
  private timer: NodeJS.Timeout | undefined;
  private hasPrinted = false;
  /** The calls that are going on, by step. A panel has several. */
  private readonly calls = new Map<string, { stage: string; activity: string; since: number }>();

  observe(event: RunEvent, state: RunState): void {
    this.stopTicking();
    const { lines = [], waitingFor } = narrate(event, state);
    if (lines.length > 0) {
      const print = event.type === 'noted' ? log.info : log.step;
      print(lines.join('\n'), { output: process.stderr, spacing: 0 });
      this.hasPrinted = true;
    }
    if (event.type === 'call-started')
      this.calls.set(event.step, { stage: event.stage, activity: waitingFor ?? '', since: Date.now() });
    else if (event.type === 'call-ended') this.calls.delete(event.step);
    else if (event.type === 'halted') this.calls.clear();
    const [first, ...others] = this.calls.values();
    const stages = [first, ...others].map((call) => call?.stage).join(', ');
    if (first) this.startTicking(others.length > 0 ? `Finders at work: ${stages}` : first.activity, first.since);
    else if (waitingFor) this.startTicking(waitingFor, Date.now());
  }

  close(): void {
    this.stopTicking();
    if (this.hasPrinted) process.stderr.write('\n');
  }

  private startTicking(activity: string, since: number): void {
    let frame = 0;
    const tick = (): void => {
      const times = `${clock(since)} (${clock(this.startedAt)} in all)`;
      // A line that wraps could not be cleared.
      const text = activity.slice(0, Math.max(0, (process.stderr.columns || 80) - times.length - 6));
      process.stderr.write(
        `${CLEAR_LINE}${this.paint('cyan', FRAMES[frame++ % FRAMES.length] ?? '')}  ${text} ${this.paint('dim', times)}`,
      );
    };
    tick();
    this.timer = setInterval(tick, TICK_MS);
  }

  private stopTicking(): void {
    if (!this.timer) return;
    clearInterval(this.timer);
    this.timer = undefined;
    process.stderr.write(CLEAR_LINE);
  }
}

function clock(since: number): string {
  const seconds = Math.floor((Date.now() - since) / 1000);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
}
