// A SCRIPTED `command` agent that prints the flood that its argument names.
import { writeSync } from 'node:fs';

const MB = 1024 * 1024;
const filling = (unit, megabytes) => Buffer.alloc(Math.floor((megabytes * MB) / unit.length) * unit.length, unit);
const finding = '{"file":"half.js","claim":"bug"}';

const FLOODS = {
  bytes: () => [filling('x', 65)],
  // These five are just under the 64 MB.
  arrays: () => ['{"findings":[', filling('[],[],[],[],[],[],[],[],\n', 63), '[]]}'],
  'line-ends': () => [filling('\n', 63), '{"findings":[]}'],
  'one-string': () => ['{"findings":[],"a":"', Buffer.alloc(63 * MB, 0xff), '"}'],
  'wide-lines': () => [Buffer.alloc(63 * MB, Buffer.from([...Array(999).fill(0xff), 10]))],
  events: () => [filling(`{"a":"${'x'.repeat(MB)}"}\n`, 63)],
  nesting: () => ['{"findings":[],"a":', filling('[', 7)],
  values: () => [`{"findings":[${'{},'.repeat(60_000)}{}]}`],
  findings: () => [`{"findings":[${`${finding},`.repeat(2000)}${finding}]}`],
};
for (const part of FLOODS[process.argv[2]]()) writeSync(1, part);
