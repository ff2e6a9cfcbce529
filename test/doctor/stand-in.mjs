// A SCRIPTED stand-in for a vendor's CLI, for versions and faults that the pinned CLIs cannot show.
// Its script maps the start of a command line to what it does. It logs every command line and its variables.
import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const [scriptFile, ...args] = process.argv.slice(2);
const script = JSON.parse(readFileSync(scriptFile, 'utf8'));
const line = args.join(' ');
appendFileSync(`${scriptFile}.log`, `${JSON.stringify({ line, pid: process.pid, env: process.env })}\n`);

const [, action = { stderr: `unscripted: ${line}`, exit: 1 }] =
  Object.entries(script).find(([pattern]) => new RegExp(pattern).test(line)) ?? [];
if (action.write) writeFileSync(action.write, '');
while (action.hang || (action.waitFor && !existsSync(action.waitFor))) await sleep(50);
process.stdout.write(action.stdout ?? '');
process.stderr.write(action.stderr ?? '');
process.exitCode = action.exit ?? 0;
