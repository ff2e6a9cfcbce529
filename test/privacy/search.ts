import { join } from 'node:path';
import { constants, inflateSync } from 'node:zlib';

// The two bytes with which a zlib stream starts, at each level of compression.
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are bytes, not text
const ZLIB_HEADER = /\x78[\x01\x5e\x9c\xda]/g;

/** A file's bytes, and every compressed stream inside it: a loose git object is one, a pack holds many. */
function readings(content) {
  const bytes = Buffer.from(content, 'latin1');
  const inflated = [...content.matchAll(ZLIB_HEADER)].flatMap(({ index }) => {
    try {
      return inflateSync(bytes.subarray(index), { finishFlush: constants.Z_SYNC_FLUSH }).toString('latin1');
    } catch {
      return [];
    }
  });
  return [content, ...inflated];
}

/** The files under these folders that hold a text, plainly or compressed. */
export function filesHolding(box, text, folders) {
  return folders
    .filter((folder) => box.has(folder))
    .flatMap((folder) =>
      Object.entries(box.filesUnder(folder)).flatMap(([name, content]) =>
        readings(content).some((reading) => reading.includes(text)) ? join(folder, name) : [],
      ),
    );
}

/** Where lapping writes: its work directories, its state, and the cache and trust store under HOME. */
export function ownFolders(box) {
  return [box.tmp, '.git/lapping', join(box.home, '.cache'), join(box.home, '.local')];
}
