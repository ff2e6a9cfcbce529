// How long lapping itself makes a user wait, as ratios to a yardstick that is timed in turn with it.
import { execFileSync } from 'node:child_process';
import { cpus, totalmem } from 'node:os';
import { ROWS } from './own-time/rows.mjs';

function run(names) {
  const git = execFileSync('git', ['--version'], { encoding: 'utf8' }).trim();
  const memory = Math.round(totalmem() / 2 ** 30);
  console.log('Our own time, as medians. The agents are SCRIPTED Node programs that report no findings.');
  console.log(`${cpus().length} cores of ${cpus()[0]?.model}, ${memory} GB, Node ${process.version}, ${git}.\n`);
  let hasHeld = true;
  for (const name of names) {
    for (const { work, figures, value, unit, limit } of ROWS[name]()) {
      const holds = value <= limit;
      hasHeld &&= holds;
      console.log(`${holds ? 'ok    ' : 'MISSED'}  ${name.padEnd(12)}  ${work}`);
      console.log(`${' '.repeat(22)}${Number(value.toFixed(2))} ${unit}, at most ${limit}: ${figures}`);
    }
  }
  return hasHeld;
}

export const ownTime = { rows: Object.keys(ROWS), run };
