import { createServer } from 'node:net';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import { VENDORS } from '../../src/agents/registry.ts';

const STAND_IN = fileURLToPath(new URL('stand-in.mjs', import.meta.url));

export const vendorNamed = (name) => VENDORS.find((vendor) => vendor.name === name);

export const helpWith = (flags) => ({ stdout: flags.map((flag) => `  ${flag} <value>  does something\n`).join('') });
const json = (value) => ({ stdout: JSON.stringify(value) });

const SOUND = {
  claude: { 'auth status$': json({ loggedIn: true, authMethod: 'claude.ai', email: 'test@example.invalid' }) },
  codex: {
    '^features list': {},
    '^login status': { stderr: 'Logged in using ChatGPT' },
    '^sandbox': {},
    '^debug models': json({ models: [{ slug: 'scripted-top', priority: 1, visibility: 'list' }] }),
  },
  opencode: {
    '^models': { stdout: 'deepseek/deepseek-flash\n' },
    '^debug agent': json({
      permission: [{ permission: '*', pattern: '*', action: 'deny' }],
      tools: { glob: true, grep: true, read: true },
    }),
  },
};

/** Puts a scripted stand-in for a vendor on PATH: a sound one, but for `changes`. Gives what it has been asked. */
export function standIn(box, name, changes = {}) {
  const { program, testedVersion, probes } = vendorNamed(name);
  const sound = { '^--version': { stdout: `${testedVersion}\n` }, '--help$': helpWith(probes.flags), ...SOUND[name] };
  const script = join(box.directory, `${name}.json`);
  box.write({ [script]: JSON.stringify({ ...changes, ...sound, ...changes }) });
  box.write({ [join(box.bin, program)]: `#!/bin/sh\nexec node ${STAND_IN} ${script} "$@"\n` }, 0o755);
  return () => (box.has(`${script}.log`) ? box.read(`${script}.log`).trim().split('\n').map(JSON.parse) : []);
}

/** A port on loopback that accepts connections until it is closed, and answers nothing. */
export async function listen() {
  const server = createServer((socket) => socket.destroy());
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  const host = `127.0.0.1:${server.address().port}`;
  return { host, url: `http://${host}`, close: () => new Promise((resolve) => server.close(resolve)) };
}

/** The diagnosis, with each check by name. The time limit is generous, for a loaded machine. */
export async function doctor(box, args = [], options = {}) {
  return withLookUp(await box.lapping(['doctor', '--timeout', '120', ...args], options));
}

export function withLookUp(diagnosis) {
  const byName = (items = []) => Object.fromEntries(items.map((item) => [item.name, item]));
  const agents = diagnosis.agents?.map((agent) => ({ ...agent, check: byName(agent.checks) }));
  return { ...diagnosis, on: byName(diagnosis.machine), agent: byName(agents) };
}

export const statusesOf = ({ checks }) => Object.fromEntries(checks.map(({ name, status }) => [name, status]));
export const fault = (detail, remedy) => ({
  status: 'fault',
  detail: expect.stringContaining(detail),
  remedy: expect.stringContaining(remedy),
});
