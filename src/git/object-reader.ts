import { readBlobs } from './blobs.ts';
import { isObjectId } from './object-id.ts';
import type { Git } from './run-git.ts';

const KEPT_ANSWERS = 16;
const KEPT_BLOB_BYTES = 128 * 1024;
const ALL_KEPT_BLOB_BYTES = 8 * 1024 * 1024;

/** Objects never change, so git is not asked the same thing about them twice, as far as a small memory allows. */
export class ObjectReader {
  private readonly answers = new Map<string, Promise<Buffer>>();
  private readonly blobs = new Map<string, Buffer>();
  private blobRoom = ALL_KEPT_BLOB_BYTES;

  constructor(private readonly git: Git) {}

  /** The output of a command that depends on the objects that `subjects` name, and on nothing else. */
  async ask(args: readonly string[], subjects: readonly string[]): Promise<string> {
    if (!subjects.every(isObjectId)) return (await this.git.bytes(args)).toString('utf8');
    const key = args.join(' ');
    const answer = this.answers.get(key) ?? this.git.bytes(args);
    // A Map keeps its order, so the first key is the one that was asked for longest ago.
    this.answers.delete(key);
    this.answers.set(key, answer);
    const [oldest = ''] = this.answers.keys();
    if (this.answers.size > KEPT_ANSWERS) this.answers.delete(oldest);
    try {
      return (await answer).toString('utf8');
    } catch (error) {
      this.answers.delete(key);
      throw error;
    }
  }

  /** The first `keep` bytes of each blob, in order. They must not be written to. */
  async *contents(ids: readonly string[], keep = Number.POSITIVE_INFINITY): AsyncGenerator<Buffer> {
    const known = ids.flatMap((id) => this.blobs.get(id) ?? []);
    if (known.length === ids.length) {
      for (const content of known) yield content.subarray(0, keep);
      return;
    }
    for await (const { id, size, content } of readBlobs(this.git, ids, Math.max(keep, KEPT_BLOB_BYTES))) {
      if (size <= Math.min(KEPT_BLOB_BYTES, this.blobRoom) && !this.blobs.has(id)) {
        this.blobs.set(id, content);
        this.blobRoom -= size;
      }
      yield content.subarray(0, keep);
    }
  }
}
