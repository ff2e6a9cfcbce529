import { appendFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { LappingError } from '../model/error.ts';
import { JOURNAL_VERSION } from '../model/event.ts';
import { parseJson } from '../model/json.ts';
import { sha256 } from '../model/text.ts';
import { lstatIfPresent, makePrivateFolder, readBytesIfPresent, writeLastingFile } from '../process/files.ts';
import { refuseIfLockLost } from './held-locks.ts';

const LINE_END = 0x0a;

const anySchema = z.unknown();
const headerSchema = z.object({ formatVersion: z.number() });
const stampSchema = z.object({ at: z.iso.datetime() });

export class NewerJournal extends LappingError {}

/** A lasting record: events, one JSON object a line, and the bytes that they name by hash. It is only appended to. */
export class EventLog<Event extends { type: string }> {
  private readonly file: string;
  private isTailChecked = false;

  constructor(
    readonly run: string,
    readonly directory: string,
    name: string,
    private readonly schema: z.ZodType<Event>,
  ) {
    this.file = join(directory, name);
  }

  get exists(): boolean {
    return lstatIfPresent(this.file) !== undefined;
  }

  append(event: Event): void {
    // Each write to the repository is journalled first, so this stops those too.
    refuseIfLockLost(this.directory);
    if (!this.isTailChecked) this.dropTornLine();
    const line = `${JSON.stringify({ at: new Date().toISOString(), ...event })}\n`;
    // An intent must be on disk before its effect is, and an answer has been paid for.
    const flush = event.type.endsWith('-intended') || event.type === 'call-ended';
    // Until this write is whole the tail is suspect again.
    this.isTailChecked = false;
    appendFileSync(this.file, line, { mode: 0o600, flush });
    this.isTailChecked = true;
  }

  private dropTornLine(): void {
    makePrivateFolder(this.directory);
    const bytes = readBytesIfPresent(this.file);
    if (bytes && wholeLength(bytes) < bytes.length) truncateSync(this.file, wholeLength(bytes));
  }

  read(): Event[] {
    const lines = this.lines();
    const version = parseJson(lines[0] ?? '', headerSchema)?.formatVersion ?? JOURNAL_VERSION;
    if (version > JOURNAL_VERSION) {
      throw new NewerJournal(
        `Run ${this.run} was written by a newer lapping (journal format ${version}).`,
        'Upgrade lapping to open it.',
      );
    }
    return lines.map((line, index) => {
      // zod would compile a parser for each kind of event, which takes longer than reading the few of each.
      const { data: event } = this.schema.safeParse(parseJson(line, anySchema), { jitless: true });
      if (event) return event;
      throw new LappingError(
        `Line ${index + 1} of ${this.file} cannot be read.`,
        'Your files are as that run left them. Start a new run with `lapping`.',
      );
    });
  }

  /** When the first and the last event were written, as far as that can be read. */
  times(): { startedAt?: string; updatedAt?: string } {
    const bytes = readBytesIfPresent(this.file) ?? Buffer.alloc(0);
    const end = wholeLength(bytes);
    const stampOf = (from: number, to: number): string | undefined =>
      parseJson(bytes.toString('utf8', from, to), stampSchema)?.at;
    return { startedAt: stampOf(0, bytes.indexOf(LINE_END)), updatedAt: stampOf(startOfLine(bytes, end), end) };
  }

  private lines(): string[] {
    const bytes = readBytesIfPresent(this.file) ?? Buffer.alloc(0);
    return bytes.toString('utf8', 0, wholeLength(bytes)).split('\n').slice(0, -1);
  }

  /** Stores bytes under their hash. */
  save(content: Buffer | string): string {
    const name = sha256(content);
    if (lstatIfPresent(this.pathOf(name))?.size !== Buffer.byteLength(content))
      writeLastingFile(this.pathOf(name), content);
    return name;
  }

  load(name: string): Buffer {
    const content = readBytesIfPresent(this.pathOf(name));
    if (content && sha256(content) === name) return content;
    throw new LappingError(
      `${this.pathOf(name)}, which run ${this.run} saved, is missing or damaged.`,
      `Put it back from a backup, or delete ${this.directory} and start a new run with \`lapping\`.`,
    );
  }

  private pathOf(name: string): string {
    return join(this.directory, 'stored', name);
  }
}

/** A last line that has no line end, or is no JSON, was torn by a crash and counts as never written. */
function wholeLength(bytes: Buffer): number {
  const end = bytes.lastIndexOf(LINE_END) + 1;
  const start = startOfLine(bytes, end);
  const isTorn = end === bytes.length && !parseJson(bytes.toString('utf8', start, end), z.object({}));
  return isTorn ? start : end;
}

function startOfLine(bytes: Buffer, end: number): number {
  return end < 2 ? 0 : bytes.lastIndexOf(LINE_END, end - 2) + 1;
}
