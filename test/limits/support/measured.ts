import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

export const MEMORY_LIMIT_MB = 512;

export function supportFile(name) {
  return fileURLToPath(new URL(name, import.meta.url));
}

/** The report of one run, with the peak memory of lapping's own process. */
export async function measured(box, args) {
  const file = join(box.directory, 'peak');
  const env = { NODE_OPTIONS: `--import=${new URL('peak-memory.mjs', import.meta.url)}`, PEAK_MEMORY_FILE: file };
  const report = await box.lapping(args, { env });
  const peakMegabytes = Number(box.read(file));
  box.write({ [file]: null });
  return { ...report, peakMegabytes };
}

/** Deleting thousands of files can outlast the time that a sandbox's own clean-up has. */
export function allowSlowCleanUp(box) {
  onTestFinished(() => rmSync(box.directory, { recursive: true, force: true, maxRetries: 5 }), 180_000);
  return box;
}
