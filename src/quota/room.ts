import type { QuotaWindow, Room } from '../model/quota.ts';

const TIGHT_PERCENT = 80;
/** From here on, a window that is used faster than it passes is tight too. */
const AHEAD_PERCENT = 50;
/** Within a window use only grows, but a plan can be upgraded or a limit lifted. */
const READING_LASTS_MS = 24 * 60 * 60 * 1000;

const UNKNOWN_ROOM: Room = { level: 'unknown', reason: 'its quota is not known' };

export interface TimedWindow extends QuotaWindow {
  readAt: number;
}

export function isCurrent({ readAt, resetsAt, minutes }: TimedWindow, now: number): boolean {
  const lasts = Math.min(READING_LASTS_MS, (minutes ?? Number.POSITIVE_INFINITY) * 60_000);
  return readAt <= now && now < Math.min(readAt + lasts, resetsAt ?? Number.POSITIVE_INFINITY);
}

export function isSpent({ usedPercent, canOverrun }: QuotaWindow): boolean {
  return usedPercent >= 100 && !canOverrun;
}

/** The tier rule. `reserve` is the percentage of each window that the user keeps. */
export function judgeRoom(read: readonly TimedWindow[], reserve: number, now: number): Room {
  const windows = read.filter((window) => isCurrent(window, now)).sort((a, b) => b.usedPercent - a.usedPercent);
  const [fullest] = windows;
  if (!fullest) return UNKNOWN_ROOM;
  const freePercent = Math.max(0, 100 - fullest.usedPercent);

  const closed = windows.filter((window) => isSpent(window) || (reserve > 0 && window.usedPercent >= 100 - reserve));
  // There is no room until the last of them has reset.
  const [last] = closed.sort((first, second) => (second.resetsAt ?? 0) - (first.resetsAt ?? 0));
  if (last) {
    const isReserved = !closed.some(isSpent);
    const kept = isSpent(last) ? '' : `, and you keep ${reserve}% in reserve`;
    return { level: 'out', reason: `${describe(last)}${kept}`, freePercent, resetsAt: last.resetsAt, isReserved };
  }
  if (fullest.usedPercent >= TIGHT_PERCENT)
    return { level: 'tight', reason: describe(fullest), freePercent, resetsAt: fullest.resetsAt };
  for (const window of windows) {
    const passed = percentPassed(window, now);
    if (passed === undefined || window.usedPercent < AHEAD_PERCENT || window.usedPercent <= passed) continue;
    const reason = `${describe(window)} when ${Math.floor(passed)}% of it has passed`;
    return { level: 'tight', reason, freePercent, resetsAt: window.resetsAt };
  }
  return { level: 'roomy', reason: describe(fullest), freePercent };
}

function percentPassed({ resetsAt, minutes }: QuotaWindow, now: number): number | undefined {
  return resetsAt && minutes ? Math.max(0, 100 - ((resetsAt - now) / (minutes * 60_000)) * 100) : undefined;
}

function describe({ name, usedPercent }: QuotaWindow): string {
  return `its ${name} window is ${Math.floor(usedPercent)}% used`;
}

const SHORTNESS: Record<Room['level'], number> = { roomy: 0, unknown: 0, tight: 1, out: 2 };

/** 0 for an agent that can be called freely, and more the less it can. */
export function shortnessOf({ level }: Room): number {
  return SHORTNESS[level];
}

/** Sorts the most room first. An unknown quota counts as half used. */
export function byRoom(first: Room, second: Room): number {
  return shortnessOf(first) - shortnessOf(second) || (second.freePercent ?? 50) - (first.freePercent ?? 50);
}
