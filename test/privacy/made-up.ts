// Every secret here is made up, and built from parts so that no scanner takes this file for a leak.
import { createHash } from 'node:crypto';

/** Letters and digits that look random, and are the same for the same seed. */
export function madeUp(length, seed = 0) {
  const bytes = createHash('shake256', { outputLength: 2 * length }).update(String(seed));
  return `q8Z${bytes.digest('base64').replace(/\W/g, '')}`.slice(0, length);
}

/** It has no shape of its own: only what it is assigned to shows it to be a secret. */
export const PASSWORD = madeUp(18, 'password');

export function keyMarker(word) {
  return ['-----', word, ' RSA PRIVATE', ' KEY-----'].join('');
}

export function privateKey() {
  const lines = Array.from({ length: 6 }, (_, index) => madeUp(64, `key ${index}`));
  return [keyMarker('BEGIN'), ...lines, `${madeUp(22, 'key')}==`, keyMarker('END')].join('\n');
}
