/** Lasting storage for raw bytes, by their SHA-256. */
export interface ByteStore {
  save(content: Buffer): string;
  load(hash: string): Buffer;
}
