import { findSecrets } from './secrets.ts';

const MASK = '(a likely secret is left out here)';

/** A program's output, fit for a journal and a model: without private keys, or lines that hold a likely secret. */
export async function maskSecrets(output: string): Promise<string> {
  if (output === '') return output;
  const text = output.replace(/-----BEGIN [A-Z ]*PRIVATE KEY[\s\S]*?(-----END [A-Z ]*-----|$)/g, MASK);
  const secrets = await findSecrets([{ path: 'output.log', text }], { honourWaivers: false });
  return text
    .split('\n')
    .map((line, index) => (secrets.some((secret) => secret.line === index + 1) ? MASK : line))
    .join('\n');
}

/** The same data, with every text in it masked. */
export async function maskWithin<Value>(value: Value): Promise<Value> {
  if (typeof value === 'string') return (await maskSecrets(value)) as Value;
  if (typeof value !== 'object' || value === null) return value;
  const entries: [string, unknown][] = [];
  for (const [key, part] of Object.entries(value)) entries.push([key, await maskWithin(part)]);
  return (Array.isArray(value) ? entries.map(([, part]) => part) : Object.fromEntries(entries)) as Value;
}
