import { takeSnapshot } from '../git/snapshot.ts';
import type { Frozen } from '../model/state.ts';
import type { Run } from './run.ts';

type Taken = ReturnType<typeof takeSnapshot>;

/** Less than a snapshot of a large tree takes, during which it can miss an edit too. */
const FRESH_MS = 50;

/** Snapshots of the user's repository, to hold against the frozen one. Steps that follow one another at once share one. */
export class Snapshots {
  private last?: { of: Frozen; taken: Taken; endedAt?: number };
  /** They take turns, since a freeze has a scratch folder and leaves notes for the next. */
  private turn: Promise<void> = Promise.resolve();

  constructor(private readonly run: Pick<Run, 'frozen' | 'store' | 'filter'>) {}

  /** Begins a new one. Its failure is thrown only at whoever takes it. */
  begin(): Taken {
    const { frozen, store } = this.run;
    const filter = this.run.filter();
    const taken = this.turn.then(() => takeSnapshot(store, filter, frozen.snapshot));
    const begun: typeof this.last = { of: frozen, taken };
    const end = (): void => {
      begun.endedAt = performance.now();
    };
    this.turn = taken.then(end, end);
    this.last = begun;
    return taken;
  }

  /** The one that is under way or has just ended, else a new one. */
  take(): Taken {
    const { last } = this;
    const age = last?.endedAt === undefined ? 0 : performance.now() - last.endedAt;
    return last?.of === this.run.frozen && age < FRESH_MS ? last.taken : this.begin();
  }

  /** Before anything that may write to the repository, start a program or wait for the user. */
  async forget(): Promise<void> {
    this.last = undefined;
    await this.turn;
  }
}
