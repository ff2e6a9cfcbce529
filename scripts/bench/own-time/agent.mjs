// A SCRIPTED stand-in for a model: `node agent.mjs LOG [MILLISECONDS]` logs the call, waits that long and finds nothing.
import { appendFileSync } from 'node:fs';

const [log, wait] = process.argv.slice(2);
appendFileSync(log, `${process.env.LAPPING_ROLE}\n`);
const answer = () => process.stdout.write('{"findings":[]}');
if (wait) setTimeout(answer, Number(wait));
else answer();
