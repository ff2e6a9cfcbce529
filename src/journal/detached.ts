import { appendFileSync, rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import { parseJson } from '../model/json.ts';
import { readTextIfPresent, writePrivateFile } from '../process/files.ts';
import { hasHeartbeat, startHeartbeat, stopHeartbeat } from '../process/heartbeat.ts';
import { isOutOfSight, mayBeAlive, ownerSchema, thisProcess } from '../process/owner.ts';
import { describeProcess } from '../process/process-table.ts';

const recordSchema = z.object({ formatVersion: z.number(), owner: ownerSchema, processTable: z.string() });

/** A sandbox or a container shows its own processes only, under a first one of its own. */
function processTable(): string {
  return `${hostname()} ${describeProcess(1)?.started ?? ''}`;
}

/** The process that `--detach` left with a run, and the progress lines that it has no terminal for. */
export class Detached {
  readonly logFile: string;
  private readonly file: string;

  constructor(runDirectory: string) {
    this.file = join(runDirectory, 'detached.json');
    this.logFile = join(runDirectory, 'progress.log');
  }

  take(): void {
    const record = { formatVersion: 1, owner: thisProcess(), processTable: processTable() };
    writePrivateFile(this.file, JSON.stringify(record));
    startHeartbeat(this.file);
  }

  release(): void {
    stopHeartbeat(this.file);
    if (this.pid === process.pid) rmSync(this.file, { force: true });
  }

  /** Where its process cannot be looked up, as from inside an agent's sandbox, its heartbeat tells. */
  get isRunning(): boolean {
    const record = this.read();
    if (!record) return false;
    return record.processTable === processTable() ? mayBeAlive(record.owner, this.file) : hasHeartbeat(this.file);
  }

  /** Undefined unless that number is its process here and now. */
  get pid(): number | undefined {
    const record = this.read();
    if (record?.processTable !== processTable() || isOutOfSight(record.owner)) return undefined;
    return mayBeAlive(record.owner, this.file) ? record.owner.pid : undefined;
  }

  log(lines: readonly string[]): void {
    const text = lines.map((line) => `${line}\n`).join('');
    try {
      if (text) appendFileSync(this.logFile, text, { mode: 0o600 });
    } catch {
      // On a full disk it is the journal's own write that stops the run, at a point from which it can go on.
    }
  }

  lines(): string[] {
    return (readTextIfPresent(this.logFile) ?? '').split('\n').slice(0, -1);
  }

  private read(): z.infer<typeof recordSchema> | undefined {
    return parseJson(readTextIfPresent(this.file) ?? '', recordSchema);
  }
}
