import { isFailure } from '../../agents/launch.ts';
import { quickCandidates } from '../../model/state.ts';
import { byRoom } from '../../quota/room.ts';
import { lookUpFirstReview } from '../calls/ask-reviewer.ts';
import type { Consultant } from '../calls/consult.ts';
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
      const lineup = await consultant.lineUp(run.agent(stage.name), 'review');
      if (isFailure(lineup)) return [];
      const { hits } = await lookUpFirstReview(run, consultant, stage, stage.name, told);
      return { name: stage.name, isCached: hits.every(Boolean), room: lineup.room };
    }),
  );
  const ready = weighed.flat().sort((first, second) => byRoom(first.room, second.room));
  const cached = ready.find(({ isCached }) => isCached);
  if (cached) return choose(cached.name, 'its review of this change is cached');
  const name = ready[0]?.name ?? latest;
  const readings = ready.map((each) => `${each.name}: ${each.room.reason}`).join('; ');
  if (ready.length < 2) return choose(name, 'no other is ready');
  if (ready.every(({ room }) => room.level === 'unknown'))
    return choose(name, 'it is the last stage, and no quota is known');
  choose(name, `${ready[0]?.room.level === 'out' ? 'no other has room either' : 'it has the most room'} (${readings})`);
}
