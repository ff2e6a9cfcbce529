import { unique } from '../model/text.ts';
import { type Git, gitFailure } from './run-git.ts';

export interface Blob {
  id: string;
  size: number;
  /** Its first `keep` bytes. */
  content: Buffer;
}

/** Reads any number of blobs with one git process, in order, holding one at a time. */
export async function* readBlobs(
  git: Git,
  ids: readonly string[],
  keep = Number.POSITIVE_INFINITY,
): AsyncGenerator<Blob> {
  if (ids.length === 0) return;
  let header = '';
  let blob: Blob | undefined;
  let filled = 0;
  let finished = 0;
  for await (const chunk of git.chunks(['cat-file', '--batch', '--buffer'], { input: `${ids.join('\n')}\n` })) {
    for (let offset = 0; offset < chunk.length; ) {
      if (!blob) {
        const end = chunk.indexOf('\n', offset);
        header += chunk.toString('latin1', offset, end < 0 ? chunk.length : end);
        if (end < 0) break;
        [blob, header, filled, offset] = [startBlob(header, keep), '', 0, end + 1];
        continue;
      }
      // A line end follows the content.
      const length = Math.min(chunk.length - offset, blob.size + 1 - filled);
      if (filled < blob.content.length) chunk.copy(blob.content, filled, offset, offset + length);
      filled += length;
      offset += length;
      if (filled <= blob.size) continue;
      yield blob;
      blob = undefined;
      finished++;
    }
  }
  if (finished < ids.length) throw gitFailure('cat-file', `its output ended before ${ids[finished]}`);
}

function startBlob(header: string, keep: number): Blob {
  const [id = '', type, size] = header.split(' ');
  if (type !== 'blob') throw gitFailure('cat-file', `the object ${id} is ${size === undefined ? type : `a ${type}`}`);
  return { id, size: Number(size), content: Buffer.alloc(Math.min(Number(size), keep)) };
}

export async function collectBlobs(git: Git, ids: readonly string[]): Promise<Map<string, Buffer>> {
  const contents = new Map<string, Buffer>();
  for await (const { id, content } of readBlobs(git, unique(ids))) contents.set(id, content);
  return contents;
}
