import { join } from 'node:path';
import { eventSchema, type RunEvent } from '../model/event.ts';
import { sha256 } from '../model/text.ts';
import { type UndoEvent, undoEventSchema } from '../model/undo.ts';
import { writePrivateFile } from '../process/files.ts';
import { EventLog } from './event-log.ts';

export class Journal extends EventLog<RunEvent> {
  constructor(run: string, directory: string) {
    super(run, directory, 'journal.jsonl', eventSchema);
  }

  /** Stores a patch for a person to open, and returns its path. */
  savePatch(patch: Buffer): string {
    const file = join(this.directory, 'patches', `${sha256(patch).slice(0, 12)}.patch`);
    writePrivateFile(file, patch);
    return file;
  }
}

/** An undo is a run of its own, with an id, so that it can be undone in turn. */
export class UndoJournal extends EventLog<UndoEvent> {
  constructor(run: string, directory: string) {
    super(run, directory, 'undo.jsonl', undoEventSchema);
  }
}
