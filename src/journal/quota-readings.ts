import { join } from 'node:path';
import { z } from 'zod';
import { errorCode } from '../model/error.ts';
import { parseJson } from '../model/json.ts';
import { quotaWindowSchema } from '../model/quota.ts';
import { sha256 } from '../model/text.ts';
import { readTextIfPresent, writePrivateFile } from '../process/files.ts';

const readingsSchema = z.object({
  formatVersion: z.literal(1),
  windows: z.array(quotaWindowSchema.extend({ readAt: z.number() })),
});
type Windows = z.infer<typeof readingsSchema>['windows'];

/** What was last seen of one account's windows, by a run in any repository. Losing it only makes the quota unknown. */
export class QuotaReadings {
  private readonly file: string;
  /** Set once the file has proved unwritable. */
  private held?: Windows;

  constructor(cacheDirectory: string, account: string) {
    this.file = join(cacheDirectory, 'quota', `${sha256(account).slice(0, 16)}.json`);
  }

  read(): Windows {
    try {
      return this.held ?? parseJson(readTextIfPresent(this.file) ?? '', readingsSchema)?.windows ?? [];
    } catch (error) {
      if (errorCode(error) === undefined) throw error;
      return [];
    }
  }

  write(windows: Windows): void {
    try {
      writePrivateFile(this.file, JSON.stringify({ formatVersion: 1, windows }));
      this.held = undefined;
    } catch (error) {
      if (errorCode(error) === undefined) throw error;
      this.held = windows;
    }
  }
}
