import { utimesSync } from 'node:fs';
import { lstatIfPresent } from './files.ts';

const BEAT_MS = 5000;
const SILENCE_MS = 60_000;

const hearts = new Map<string, NodeJS.Timeout>();

/** Keeps touching a file that names this process, for those who cannot look the process up. */
export function startHeartbeat(file: string): void {
  if (!hearts.has(file)) hearts.set(file, setInterval(touch, BEAT_MS, file).unref());
}

export function stopHeartbeat(file: string): void {
  clearInterval(hearts.get(file));
  hearts.delete(file);
}

export function hasHeartbeat(file: string): boolean {
  return Date.now() - (lstatIfPresent(file)?.mtimeMs ?? 0) < SILENCE_MS;
}

function touch(file: string): void {
  try {
    utimesSync(file, new Date(), new Date());
  } catch {
    // A missed beat is no reason to stop a run.
  }
}
