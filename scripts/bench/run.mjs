// `npm run bench [-- ROW...]`, after `npm run build`. Exits with 1 when a bar is missed.
import { ownTime } from './own-time.mjs';
import { savings } from './savings/compare.mjs';

/** A part is `{ rows, run }`. `run` is given the names of the rows to measure, prints them, and says whether all held. */
const PARTS = [ownTime, savings];

const known = PARTS.flatMap(({ rows }) => rows);
const asked = process.argv.slice(2);
const unknown = asked.find((name) => !known.includes(name));
if (unknown) {
  console.error(`There is no row "${unknown}". The rows are: ${known.join(', ')}.`);
  process.exit(2);
}
for (const { rows, run } of PARTS) {
  const chosen = rows.filter((name) => asked.length === 0 || asked.includes(name));
  if (chosen.length > 0 && !(await run(chosen))) process.exitCode = 1;
}
