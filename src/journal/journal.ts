import { appendFileSync, readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { LappingError } from '../model/error.ts';
import { eventSchema, JOURNAL_VERSION, type RunEvent } from '../model/event.ts';
import { sha256 } from '../model/text.ts';
import { lstatIfPresent, makePrivateFolder, writePrivateFile } from '../process/files.ts';

/** One run's lasting record: its events, one JSON object a line, and the bytes that they name by hash. */
export class Journal {
  private readonly file: string;
  private isTailChecked = false;

  constructor(
    readonly run: string,
    readonly directory: string,
  ) {
    this.file = join(directory, 'journal.jsonl');
  }

  append(event: RunEvent): void {
    if (!this.isTailChecked) this.dropTornLine();
    const line = `${JSON.stringify({ at: new Date().toISOString(), ...event })}\n`;
    // Until this write is whole the tail is suspect again. An intent must be on disk before its effect is.
    this.isTailChecked = false;
    appendFileSync(this.file, line, { mode: 0o600, flush: event.type.endsWith('-intended') });
    this.isTailChecked = true;
  }

  private dropTornLine(): void {
    makePrivateFolder(this.directory);
    if (lstatIfPresent(this.file)) truncateSync(this.file, readFileSync(this.file).lastIndexOf('\n') + 1);
  }

  /** A last line without its line end was torn by a crash, and counts as never written. */
  read(): RunEvent[] {
    if (!lstatIfPresent(this.file)) return [];
    const lines = readFileSync(this.file, 'utf8').split('\n').slice(0, -1);
    return lines.map((line, index) => this.parse(line, index + 1));
  }

  private parse(line: string, number: number): RunEvent {
    let record: { formatVersion?: unknown } | null;
    try {
      record = JSON.parse(line);
    } catch {
      record = null;
    }
    if (typeof record?.formatVersion === 'number' && record.formatVersion > JOURNAL_VERSION) {
      throw new LappingError(
        `Run ${this.run} was written by a newer lapping (journal format ${record.formatVersion}).`,
        'Upgrade lapping to open it.',
      );
    }
    const event = eventSchema.safeParse(record);
    if (event.success) return event.data;
    throw new LappingError(`Line ${number} of ${this.file} cannot be read.`, 'Start a new run with `lapping`.');
  }

  /** Stores a patch for a person to open, and returns its path. */
  savePatch(patch: Buffer): string {
    const file = join(this.directory, 'patches', `${sha256(patch).slice(0, 12)}.patch`);
    writePrivateFile(file, patch);
    return file;
  }

  /** Stores bytes under their hash. */
  save(content: Buffer | string): string {
    const name = sha256(content);
    if (!lstatIfPresent(this.pathOf(name))) writePrivateFile(this.pathOf(name), content);
    return name;
  }

  load(name: string): Buffer {
    return readFileSync(this.pathOf(name));
  }

  private pathOf(name: string): string {
    return join(this.directory, 'stored', name);
  }
}
