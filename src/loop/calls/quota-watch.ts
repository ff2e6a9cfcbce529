import type { Agent, Reply } from '../../agents/agent.ts';
import { cacheDirectory } from '../../config/user-files.ts';
import { QuotaReadings } from '../../journal/quota-readings.ts';
import type { Room } from '../../model/quota.ts';
import { isCurrent, isSpent, judgeRoom, type TimedWindow } from '../../quota/room.ts';
import type { Run } from '../run.ts';

/** A check or a question can take long, and the user spends from the same windows meanwhile. */
const LIVE_READING_LASTS_MS = 60_000;
/** One can be a passing fault. After more, asking again would only add waiting. */
const MOST_MISSES = 2;

interface Watched {
  /** For an agent whose windows show only in its replies. */
  stored: QuotaReadings;
  /** For one that can be asked. It is asked again after each call. */
  live?: { askedAt: number; windows: Promise<TimedWindow[]> };
  /** Look-ups in a row that showed nothing. */
  misses: number;
  hasReplied?: boolean;
}

export function storedReadingsOf(agent: Agent): QuotaReadings {
  return new QuotaReadings(cacheDirectory(), `${agent.name} ${agent.account}`);
}

/** What is known of each agent's usage windows. */
export class QuotaWatch {
  private readonly watched = new Map<Agent, Watched>();

  constructor(private readonly run: Run) {}

  async roomOf(agent: Agent): Promise<Room> {
    const windows = agent.readWindows ? await this.readLive(agent) : this.readStored(agent);
    return judgeRoom(windows, this.run.state.plan.reserve ?? 0, Date.now());
  }

  record(agent: Agent, reply: Reply): void {
    const watched = Object.assign(this.watch(agent), { live: undefined, hasReplied: true });
    const readAt = Date.now();
    const shown = (reply.windows ?? []).map((window) => ({ ...window, readAt }));
    const before = watched.stored.read();
    // An answer proves that no window is spent, whatever was read earlier.
    const kept = before.filter(
      (window) =>
        isCurrent(window, readAt) &&
        !shown.some(({ name }) => name === window.name) &&
        !(reply.kind === 'answer' && isSpent(window)),
    );
    if (shown.length > 0 || kept.length < before.length) watched.stored.write([...kept, ...shown]);
  }

  private async readLive(agent: Agent): Promise<TimedWindow[]> {
    const watched = this.watch(agent);
    const isFresh = watched.live && Date.now() - watched.live.askedAt <= LIVE_READING_LASTS_MS;
    if (!isFresh && watched.misses < MOST_MISSES)
      watched.live = { askedAt: Date.now(), windows: this.ask(agent, watched) };
    return (await watched.live?.windows) ?? [];
  }

  private async ask(agent: Agent, watched: Watched): Promise<TimedWindow[]> {
    const windows = await agent.readWindows?.();
    watched.misses = windows ? 0 : watched.misses + 1;
    if (!windows && this.run.state.plan.reserve)
      this.run.note(`${agent.label} showed no usage windows, so the reserve was not applied to it.`);
    return (windows ?? []).map((window) => ({ ...window, readAt: Date.now() }));
  }

  /** Whoever resumes at a limit may know that it was lifted, and only a call can tell. A refused one uses no quota. */
  private readStored(agent: Agent): TimedWindow[] {
    const { stored, hasReplied } = this.watch(agent);
    const isDoubted = this.run.state.resumedAtLimitOf === agent.name && !hasReplied;
    return stored.read().filter((window) => !(isDoubted && isSpent(window)));
  }

  private watch(agent: Agent): Watched {
    const watched = this.watched.get(agent) ?? {
      stored: storedReadingsOf(agent),
      misses: 0,
    };
    this.watched.set(agent, watched);
    return watched;
  }
}
