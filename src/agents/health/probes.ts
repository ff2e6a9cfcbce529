import { type Observation, observe } from '../../model/health.ts';
import type { Endpoint } from '../agent.ts';

/** The first of the addresses that is set, else the vendor's own service. */
export function endpointAt(...addresses: unknown[]): Endpoint {
  const address = addresses.find(Boolean);
  if (address === undefined) return 'remote';
  return typeof address === 'string' && URL.canParse(address) && new URL(address).hostname
    ? new URL(address)
    : 'unknown';
}

/** No CLI asks its provider about a credential before it is used. */
export function signedInWith(credential: string): Observation {
  return observe('ok', `with ${credential} (only a call can show that it is valid)`);
}
