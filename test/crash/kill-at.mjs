// Loaded into the built CLI with `node --import`. It names each point at which the process changes something that
// lasts, logs the names, and sends the process SIGKILL at the one that CRASH_AT names. The product has no test hooks.
import childProcess from 'node:child_process';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { basename, relative } from 'node:path';

const { CRASH_AT, CRASH_LOG } = process.env;
const root = process.cwd();
const real = { ...fs, spawn: childProcess.spawn };
const seen = new Map();

function nameOf(kind) {
  seen.set(kind, (seen.get(kind) ?? 0) + 1);
  return `${kind} #${seen.get(kind)}`;
}

function pass(name) {
  if (CRASH_LOG) real.appendFileSync(CRASH_LOG, `${name}\n`);
  if (name === CRASH_AT) process.kill(process.pid, 'SIGKILL');
}

fs.appendFileSync = (file, line, options) => {
  if (!String(file).endsWith('.jsonl')) return real.appendFileSync(file, line, options);
  const name = nameOf(JSON.parse(line).type);
  if (`torn ${name}` === CRASH_AT) {
    real.appendFileSync(file, line.slice(0, line.length / 2), options);
    pass(CRASH_AT);
  }
  real.appendFileSync(file, line, options);
  pass(name);
};

/** The working tree and the index are the user's; lapping's own files are covered by the events around them. */
function describe(path) {
  const inside = relative(root, String(path));
  if (inside.startsWith('..') || (inside.startsWith('.git/') && !inside.startsWith('.git/index'))) return undefined;
  return basename(inside).startsWith('.lapping-') ? `the ${inside.split('.').at(-1)} file` : inside;
}

for (const [method, position] of [
  ['writeFileSync', 0],
  ['renameSync', 1],
  ['linkSync', 1],
]) {
  fs[method] = (...args) => {
    real[method](...args);
    const target = describe(args[position]);
    if (target) pass(nameOf(`${method.replace(/(File)?Sync/, '')} ${target}`));
  };
}

childProcess.spawn = (program, args, options) => {
  const child = real.spawn(program, args, options);
  if (basename(program) === 'git' && args.includes('commit')) pass(nameOf('start git commit'));
  for (const command of ['commit', 'update-ref', 'symbolic-ref']) {
    // With `--quiet`, symbolic-ref only reads.
    const isRead = command === 'symbolic-ref' && args.includes('--quiet');
    if (basename(program) === 'git' && args.includes(command) && !isRead)
      child.once('exit', () => pass(nameOf(`end git ${command}`)));
  }
  return child;
};

syncBuiltinESMExports();
