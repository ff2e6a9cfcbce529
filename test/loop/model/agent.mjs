// A SCRIPTED `command` agent, or with a number a scripted check. It plays the scenario in the folder that it is given.
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BASE, checkEntry, editEntry, play, USERS_FILE } from './world.mjs';

const EXIT_CODES = { crash: 1, down: 69, limit: 75 };

const [folder, name] = process.argv.slice(2);
const read = (file) => readFileSync(file, 'utf8');
const scenario = JSON.parse(read(join(folder, 'scenario.json')));
const logFile = join(folder, 'log.jsonl');
const log = read(logFile)
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));
const files = Object.fromEntries(Object.keys(BASE).map((file) => [file, read(file)]));

function record(entry) {
  log.push(entry);
  appendFileSync(logFile, `${JSON.stringify(entry)}\n`);
  return entry;
}

if (/^\d+$/.test(name)) process.exitCode = Number(record(checkEntry(scenario, Number(name), files)).isRed);
else {
  const input = JSON.parse(read(process.env.LAPPING_INPUT));
  const { act, typing, write, answer } = record(play(scenario, log, { ...input, agent: name }, files));
  if (typing) writeFileSync(join(folder, 'repo', USERS_FILE), record(editEntry(log, typing)).text);
  for (const [file, text] of Object.entries(write)) writeFileSync(file, text);
  if (act === 'mutate') writeFileSync('stray.c', 'int stray;\n');
  process.stdout.write(act === 'garbage' ? 'Looks fine to me.' : JSON.stringify(answer));
  process.exitCode = EXIT_CODES[act] ?? 0;
  if (act === 'interrupt') {
    process.kill(Number(read(join(folder, 'pid'))), 'SIGINT');
    setTimeout(() => {}, 50_000);
  }
}
