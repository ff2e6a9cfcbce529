import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { parseJson } from '../model/json.ts';
import { readTextIfPresent, writePrivateFile } from '../process/files.ts';
import { startHeartbeat, stopHeartbeat } from '../process/heartbeat.ts';
import { mayBeAlive, type Owner, ownerSchema, thisProcess } from '../process/owner.ts';

const driverSchema = z.object({
  formatVersion: z.number(),
  /** Absent once the process has let go of the run. */
  owner: ownerSchema.optional(),
  workDirectory: z.string().optional(),
});

/** Which process drives a run, and in which work directory: what `status` and `gc` need without reading the journal. */
export class Driver {
  private readonly file: string;

  constructor(runDirectory: string) {
    this.file = join(runDirectory, 'driver.json');
  }

  take(workDirectory?: string): void {
    writePrivateFile(this.file, JSON.stringify({ formatVersion: 1, owner: thisProcess(), workDirectory }));
    startHeartbeat(this.file);
  }

  release(keptWorkDirectory?: string): void {
    stopHeartbeat(this.file);
    if (keptWorkDirectory === undefined) rmSync(this.file, { force: true });
    else writePrivateFile(this.file, JSON.stringify({ formatVersion: 1, workDirectory: keptWorkDirectory }));
  }

  get isRunning(): boolean {
    const { owner } = this;
    return owner !== undefined && mayBeAlive(owner, this.file);
  }

  get owner(): Owner | undefined {
    return this.read()?.owner;
  }

  get workDirectory(): string | undefined {
    return this.read()?.workDirectory;
  }

  private read(): z.infer<typeof driverSchema> | undefined {
    return parseJson(readTextIfPresent(this.file) ?? '', driverSchema);
  }
}
