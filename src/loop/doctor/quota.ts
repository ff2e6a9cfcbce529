import type { WeighQuota } from '../../agents/health/examine.ts';
import { type Observation, observe } from '../../model/health.ts';
import { describeTime, type Room } from '../../model/quota.ts';
import { judgeRoom } from '../../quota/room.ts';
import { tierBelow } from '../calls/consult.ts';
import { storedReadingsOf } from '../calls/quota-watch.ts';

/** By the rules of a run, from the windows that a run would see. */
export function weighQuota(reserve: number): WeighQuota {
  return async (agent, models) => {
    const live = (await agent.readWindows?.())?.map((window) => ({ ...window, readAt: Date.now() }));
    const room = judgeRoom(agent.readWindows ? (live ?? []) : storedReadingsOf(agent).read(), reserve, Date.now());
    return {
      quota: describeRoom(room, agent.readWindows ? '' : ', as of the last call'),
      choice: tierBelow(models, room),
    };
  };
}

function describeRoom({ level, reason, resetsAt, isReserved }: Room, asOf: string): Observation | undefined {
  const reset = resetsAt ? `it resets at ${describeTime(resetsAt)}` : 'it resets';
  const wayOn = isReserved ? 'lower the reserve with `--reserve`' : 'leave this agent out with `--stages`';
  switch (level) {
    case 'unknown':
      return undefined;
    case 'roomy':
      return observe('ok', `${reason}${asOf}`);
    case 'tight':
      return observe('warning', `${reason}${asOf}`, `For the top model, wait until ${reset}.`);
    case 'out':
      return observe('fault', `${reason}${asOf}`, `Wait until ${reset}, or ${wayOn}.`);
  }
}
