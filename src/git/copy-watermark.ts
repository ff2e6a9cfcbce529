import { lstatSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { capture } from '../process/capture.ts';
import { findProgram, isExecutableFile } from '../process/environment.ts';
import { lstatIfPresent } from '../process/files.ts';

const SYSTEM_FIND = '/usr/bin/find';
/** A file system's clock moves every few milliseconds. One that is slower is of no use here. */
const MAX_TICK_WAITS = 20;
const CLOCK_JITTER_MS = 2;
const JUST_NOW_MS = 500;

/** It drops when the system's clock is set back, after which a change can look older than the mark. */
function clockOffset(): number {
  return Date.now() - performance.now();
}

/**
 * A moment since which nothing in a folder should have changed. Git compares times by the second, so it reads again
 * every file of a checkout that has just ended. A change time, which no program can set, tells the same without that.
 */
export class Watermark {
  private readonly clockOffset = clockOffset();
  private shownAt = -Infinity;

  private constructor(
    private readonly folder: string,
    private readonly files: { mark: string; probe: string },
    private readonly time: bigint,
  ) {}

  /** Returns once the clock has moved on, so that any later change is strictly newer. */
  static async set(folder: string): Promise<Watermark | undefined> {
    const files = { mark: join(dirname(folder), 'watermark'), probe: join(dirname(folder), 'watermark-probe') };
    const touch = (file: string): bigint => {
      writeFileSync(file, '.', { mode: 0o600 });
      return lstatSync(file, { bigint: true }).ctimeNs;
    };
    const time = touch(files.mark);
    for (let waits = 0; waits < MAX_TICK_WAITS; waits++) {
      if (touch(files.probe) > time) return new Watermark(folder, files, time);
      await sleep(1);
    }
    return undefined;
  }

  /** False also when that cannot be shown. The probe must be found, which proves that `find` tells such close times apart. */
  async isUntouched(): Promise<boolean> {
    const { mark, probe } = this.files;
    const find = isExecutableFile(SYSTEM_FIND) ? SYSTEM_FIND : findProgram('find');
    if (!find) return false;
    const { exitCode, stdout } = await capture(find, [probe, this.folder, '-cnewer', mark], {
      env: {},
      maxBytes: 64 * 1024,
    });
    const isMarkKept = lstatIfPresent(mark) && lstatSync(mark, { bigint: true }).ctimeNs === this.time;
    const isClockSound = clockOffset() > this.clockOffset - CLOCK_JITTER_MS;
    const isUntouched = exitCode === 0 && stdout.toString() === `${probe}\n` && isMarkKept === true && isClockSound;
    this.shownAt = isUntouched ? performance.now() : -Infinity;
    return isUntouched;
  }

  /** Whatever has changed since then is still newer than the mark at the next look. */
  get wasJustUntouched(): boolean {
    return performance.now() - this.shownAt < JUST_NOW_MS;
  }
}
