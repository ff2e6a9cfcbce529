import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Sandbox } from './sandbox.ts';

const AGENT = fileURLToPath(new URL('scripted-agent.mjs', import.meta.url));

export const GOAL = ['--goal', 'Halve numbers'];
export const RUN = [...GOAL, '-m', 'Halve numbers'];

export const BEFORE = 'export const half = (n) => n;\n';
export const BUGGY = 'export const half = (n) => n / 3;\n';
export const FIXED = 'export const half = (n) => n / 2;\n';

export function finding(claim, details = {}) {
  return { file: 'half.js', line: 1, severity: 'major', claim, ...details };
}

/** A reviewer that finds one bug in round 1, and a fixer that makes `fix`. */
export function fixing(fix = { write: { 'half.js': FIXED } }, details = {}) {
  return { review: [{ findings: [finding('bug', details)] }], fixes: { bug: fix } };
}

/** A sandbox whose stages are scripted `command` agents; test/support/scripted-agent.mjs reads the scripts. */
export class Scenario extends Sandbox {
  /** One stage for each script, in order. */
  agents(scripts, settings = {}) {
    const agents = {};
    for (const [name, script] of Object.entries(scripts)) {
      const file = join(this.directory, `${name}.json`);
      this.write({ [file]: JSON.stringify(script) });
      agents[name] = { command: ['node', AGENT, file, name], label: `Scripted ${name}`, model: `${name}-1` };
    }
    this.userSettings({ agents, stages: ['rules', ...Object.keys(scripts)], ...settings });
    return this;
  }

  calls(role?) {
    const log = join(this.directory, 'calls.jsonl');
    const calls = this.has(log)
      ? this.read(log)
          .trim()
          .split('\n')
          .map((line) => JSON.parse(line))
      : [];
    return calls.filter((call) => !role || call.role === role);
  }

  /** Everything that lapping wrote or handed over, apart from git's compressed objects. */
  everythingWritten() {
    return JSON.stringify([this.filesUnder(this.tmp), this.filesUnder('.git/lapping'), this.calls()]);
  }

  /** Whether a file's content was stored as a git object, by lapping or in the user's repository. */
  isStored(name) {
    const id = this.git('hash-object', name);
    const objects = [this.filesUnder('.git'), this.filesUnder(this.tmp)].flatMap(Object.keys);
    return objects.some((path) => path.endsWith(`${id.slice(0, 2)}/${id.slice(2)}`));
  }
}

/** `half.js` has an uncommitted bug. */
export function uncommitted(script = {}, { files = {}, settings = {} } = {}) {
  const box = new Scenario({ 'half.js': BEFORE, ...files }).agents({ one: script }, settings);
  box.write({ 'half.js': BUGGY });
  return box;
}

/** `half.js` has a bug that is committed on a feature branch. */
export function committed(script = {}, { files = {}, settings = {} } = {}) {
  const box = new Scenario({ 'half.js': BEFORE, ...files }).agents({ one: script }, settings);
  box.git('switch', '--quiet', '--create', 'feature');
  box.commit({ 'half.js': BUGGY }, 'Make half divide its argument');
  return box;
}

export function numberedLines(count, changes = {}) {
  return Array.from({ length: count }, (_, index) => `${changes[index + 1] ?? `line ${index + 1}`}\n`).join('');
}

// Built from parts, so that no scanner takes this file for a leak.
export const FAKE_TOKEN = ['ghp', 'aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dF3hJ5'].join('_');
