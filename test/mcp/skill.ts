import { readFileSync } from 'node:fs';

export const SKILL = readFileSync(new URL('../../skills/lapping/SKILL.md', import.meta.url), 'utf8');

const blocks = [...SKILL.matchAll(/^```sh\n(.*?)^```/gms)].map(([, block]) => block);
if (blocks.length !== 8) throw new Error('The skill has gained or lost a command, which its tests must run.');
const [contract, start, wait, show, resume, dismiss, widen, review] = blocks;

/** The skill's shell commands as they are written, with a run's id and the contract's path in their places. */
export function commandsFor({ run = 'RUN', file = 'FILE' } = {}) {
  const written = { contract, start, wait, show, resume, dismiss, widen, review };
  return Object.fromEntries(
    Object.entries(written).map(([name, block]) => [name, block.replace('RUN', run).replace('FILE', file)]),
  );
}

export function runIn(output) {
  return /run (\d{8}-\d{9}-[0-9a-f]{4})/i.exec(output)?.[1];
}
