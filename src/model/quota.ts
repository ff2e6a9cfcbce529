import { z } from 'zod';

/** One of a subscription's usage windows, as its vendor last reported it. */
export const quotaWindowSchema = z.object({
  /** In words, as in "5-hour". */
  name: z.string(),
  usedPercent: z.number(),
  /** In milliseconds since 1970. */
  resetsAt: z.number().optional(),
  /** Its length. */
  minutes: z.number().optional(),
  /** The vendor goes on answering past 100%, on credit. */
  canOverrun: z.boolean().optional(),
});
export type QuotaWindow = z.infer<typeof quotaWindowSchema>;

/** What an agent's windows leave for a run. With `out` it is not called. */
export interface Room {
  level: 'unknown' | 'roomy' | 'tight' | 'out';
  /** The window that decides, in words. */
  reason: string;
  /** What is left of the fullest window. */
  freePercent?: number;
  resetsAt?: number;
  /** It is out only for the share that the user keeps. */
  isReserved?: boolean;
}

export function nameWindow(minutes: number | undefined): string {
  if (!minutes) return 'usage';
  if (minutes === 7 * 24 * 60) return 'weekly';
  if (minutes % (24 * 60) === 0) return `${minutes / 24 / 60}-day`;
  return minutes % 60 === 0 ? `${minutes / 60}-hour` : `${minutes}-minute`;
}

// The year 9999, past which a date has no plain form.
const LAST_SECOND = 253_402_300_799;

/** Vendors give times in Unix seconds. One that is no date counts as unknown. */
export function fromUnixSeconds(seconds: number | null | undefined): number | undefined {
  return seconds && seconds > 0 && seconds <= LAST_SECOND ? Math.round(seconds * 1000) : undefined;
}

/** In the user's own time zone, which is named. */
export function describeTime(time: number): string {
  const day = { year: 'numeric', month: '2-digit', day: '2-digit' } as const;
  return new Date(time).toLocaleString('sv-SE', { ...day, hour: '2-digit', minute: '2-digit', timeZoneName: 'short' });
}

export function describeDuration(milliseconds: number): string {
  const minutes = Math.round(milliseconds / 60_000);
  if (minutes < 1) return `${Math.ceil(milliseconds / 1000)} s`;
  if (minutes < 60) return `${minutes} min`;
  const hours = Math.floor(minutes / 60);
  return hours < 24 ? `${hours} h ${minutes % 60} min` : `${Math.floor(hours / 24)} d ${hours % 24} h`;
}
