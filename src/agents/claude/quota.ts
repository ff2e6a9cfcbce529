import { z } from 'zod';
import { fromUnixSeconds, nameWindow, type QuotaWindow } from '../../model/quota.ts';

/** The windows that hold for the whole account. Others are one model's, and a tier down may still answer. */
const WINDOW_MINUTES = { five_hour: 5 * 60, seven_day: 7 * 24 * 60 };

const windowSchema = z.object({ utilization: z.number().nullish(), resetsAt: z.number().nullish() });

export const rateLimitSchema = windowSchema.extend({
  status: z.string().nullish(),
  rateLimitType: z.string().nullish(),
  isUsingOverage: z.boolean().nullish(),
  unifiedWindows: z.object({ five_hour: windowSchema.nullish(), seven_day: windowSchema.nullish() }).nullish(),
});
export type RateLimit = z.infer<typeof rateLimitSchema>;

export function isRefusal(event: RateLimit | undefined): boolean {
  return event?.status === 'rejected' && !event.isUsingOverage;
}

/** The latest word on each window in a call's rate-limit events. They come only with a subscription. */
export function windowsIn(events: readonly RateLimit[]): QuotaWindow[] {
  return (['five_hour', 'seven_day'] as const).flatMap((type) => {
    const minutes = WINDOW_MINUTES[type];
    const readings = events.flatMap((event): QuotaWindow | [] => {
      const [listed, named] = [event.unifiedWindows?.[type], event.rateLimitType === type ? event : undefined];
      const share = isRefusal(named) ? 1 : (listed?.utilization ?? named?.utilization);
      if (share == null) return [];
      return {
        name: nameWindow(minutes),
        minutes,
        usedPercent: Math.round(share * 10_000) / 100,
        resetsAt: fromUnixSeconds(listed?.resetsAt ?? named?.resetsAt),
        canOverrun: event.isUsingOverage ?? false,
      };
    });
    return readings.slice(-1);
  });
}
