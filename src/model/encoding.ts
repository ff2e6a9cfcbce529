export type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be';

export function encodingOf(content: Buffer): Encoding {
  const encodings: Record<string, Encoding> = { fffe: 'utf-16le', feff: 'utf-16be' };
  return encodings[content.toString('hex', 0, 2)] ?? 'utf-8';
}

export function decodeUserText(content: Buffer): string {
  return new TextDecoder(encodingOf(content)).decode(content);
}
