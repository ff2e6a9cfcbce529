import type { TreeStore } from '../../git/tree-store.ts';
import type { ByteStore } from '../../model/byte-store.ts';
import type { Effects } from '../../model/undo.ts';

/** What is to be taken back, with the stores that hold its bytes and objects. */
export interface UndoTarget {
  run: string;
  effects: Effects;
  /** The commits that leave their branches, oldest first. */
  dropped: string[];
  store: TreeStore;
  saved: ByteStore;
}
