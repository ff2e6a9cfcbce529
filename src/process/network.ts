import { connect } from 'node:net';
import { networkInterfaces } from 'node:os';
import { errorCode } from '../model/error.ts';

// Nothing here sends a packet off this machine, or looks up a name.

const KNOCK_MS = 2000;
const DEFAULT_PORTS: Record<string, number> = { 'http:': 80, 'https:': 443, 'ws:': 80, 'wss:': 443 };

function loopbackAddressesOf({ hostname }: URL): string[] {
  if (hostname === 'localhost') return ['127.0.0.1', '::1'];
  if (hostname === '[::1]') return ['::1'];
  if (hostname === '0.0.0.0') return ['127.0.0.1'];
  return /^127(\.\d+){3}$/.test(hostname) ? [hostname] : [];
}

export function isLoopback(address: URL): boolean {
  return loopbackAddressesOf(address).length > 0;
}

/** The code of the refusal, if there is one. A server that is slow to accept is still there. */
function knock(host: string, port: number): Promise<string | undefined> {
  return new Promise((resolve) => {
    const end = (error?: Error): void => {
      socket.destroy();
      resolve(errorCode(error));
    };
    const socket = connect({ host, port, timeout: KNOCK_MS }, end).on('timeout', end).on('error', end);
  });
}

/** False for any address that is not on loopback. */
export async function isListening(address: URL): Promise<boolean> {
  const port = Number(address.port || (DEFAULT_PORTS[address.protocol] ?? 1080));
  for (const host of loopbackAddressesOf(address)) if ((await knock(host, port)) === undefined) return true;
  return false;
}

/** Nothing can listen on port 0, so this reaches no one. It only shows who says no. */
export async function areSocketsForbidden(): Promise<boolean> {
  return (await knock('127.0.0.1', 0)) === 'EPERM';
}

/** A proxy on loopback can be a way out of a namespace that has no other. */
export async function hasLocalProxy(): Promise<boolean> {
  const { HTTPS_PROXY, https_proxy, ALL_PROXY, all_proxy } = process.env;
  const proxy = HTTPS_PROXY || https_proxy || ALL_PROXY || all_proxy || '';
  const address = proxy.includes('://') ? proxy : `http://${proxy}`;
  return URL.canParse(address) && isListening(new URL(address));
}

export function hasOnlyLoopback(): boolean {
  try {
    return Object.values(networkInterfaces()).every((addresses = []) => addresses.every(({ internal }) => internal));
  } catch {
    // Some containers have a network and will not list it.
    return false;
  }
}
