import { quickCandidates } from '../../model/state.ts';
import { byRoom } from '../../quota/room.ts';
import { lookUpFirstReview } from '../ask-reviewer.ts';
import type { Consultant } from '../consult.ts';
import type { Run } from '../run.ts';
import { findKnown, toldOf } from './review.ts';

/** `--quick` takes a review that is paid for already, else the vendor with more room. Between equals, the later stage. */
export async function chooseReviewerStep(run: Run, consultant: Consultant): Promise<void> {
  const choose = (stage: string, reason: string): void => run.emit({ type: 'reviewer-chosen', stage, reason });
  const candidates = quickCandidates(run.state).reverse();
  const latest = candidates[0]?.name ?? '';
  if (candidates.length === 1) return choose(latest, 'there is no other to choose');

  const told = toldOf(run, await findKnown(run, undefined));
  const weighed = await Promise.all(
    candidates.map(async (stage) => {
      const [{ hits }, room] = await Promise.all([
        lookUpFirstReview(run, consultant, stage, told),
        consultant.quota.roomOf(run.agent(stage.name)),
      ]);
      return { name: stage.name, isCached: hits.every(Boolean), room };
    }),
  );
  const cached = weighed.find(({ isCached }) => isCached);
  if (cached) return choose(cached.name, 'its review of this change is cached');
  weighed.sort((first, second) => byRoom(first.room, second.room));
  const readings = weighed.map(({ name, room }) => `${name}: ${room.reason}`).join('; ');
  const isKnown = weighed.some(({ room }) => room.level !== 'unknown');
  choose(
    weighed[0]?.name ?? latest,
    isKnown ? `it has the most room (${readings})` : 'it is the last stage, and no quota is known',
  );
}
