// A SIMULATION: what the built lapping and a plain loop ask of the same scripted agents, on the same histories.
import { HISTORIES } from './histories.mjs';
import { plainLoop } from './plain-loop.mjs';
import { builtLapping, play } from './play.mjs';
import { FLAWS, FRONTIER } from './sample.mjs';

const ASSUMPTIONS = `A SIMULATION with SCRIPTED agents. The counts are from the agents' own log. It assumes that:
- a reviewer reports every planted flaw that it can see, each time, in the same words, whatever it is told or pointed at;
- the verifier and the fixer are frontier agents and are never wrong, and no call fails;
- the plain loop has the same frontier reviewers and caps, no verifier, and a fixer that declines false alarms;
- the plain loop is run again wherever lapping is, and a goal and a message are given;
- the histories were made up, one for each mechanism, so their sum is no forecast. Calls and bytes are not tokens.
Each cell is: plain loop → lapping.`;

const frontier = (calls) => calls.filter(({ agent }) => FRONTIER.includes(agent));
const inRole = (calls, wanted) => frontier(calls).filter(({ role }) => role === wanted);
const sum = (calls, field) => calls.reduce((total, call) => total + call[field], 0);

const CALLS = {
  'frontier calls': (calls) => frontier(calls).length,
  reviews: (calls) => inRole(calls, 'review').length,
  verify: (calls) => inRole(calls, 'verify').length,
  fix: (calls) => inRole(calls, 'fix').length,
  'cheap calls': (calls) => calls.length - frontier(calls).length,
};
const BYTES = {
  'reviews: pointed at': (calls) => sum(inRole(calls, 'review'), 'pointedAt'),
  'reviews: at hand': (calls) => sum(inRole(calls, 'review'), 'atHand'),
  'all calls: at hand': (calls) => sum(frontier(calls), 'atHand'),
};

/** Counts are worth comparing only if both sides did the whole job. */
function compare(history) {
  const [plain, lapping] = [play(history, plainLoop), play(history, builtLapping)];
  const defects = history.planted.filter((name) => !FLAWS[name].isFalse);
  for (const [side, { removed }] of Object.entries({ 'the plain loop': plain, lapping })) {
    if (removed.join() !== defects.join())
      throw new Error(`In "${history.name}", ${side} removed [${removed}] where the defects were [${defects}].`);
  }
  if (plain.tree !== lapping.tree) throw new Error(`In "${history.name}", the two sides ended with different code.`);
  return { name: history.name, sides: [plain.calls, lapping.calls], defects: defects.length };
}

function printTable(title, columns, results) {
  const cell = (sides, measure) => sides.map((calls) => measure(calls).toLocaleString('en-US')).join(' → ');
  const heading = ['history', ...Object.keys(columns)];
  const rows = results.map(({ name, sides }) => [name, ...Object.values(columns).map((each) => cell(sides, each))]);
  const widths = heading.map((_, column) => Math.max(...[heading, ...rows].map((row) => row[column].length)));
  console.log(`\n${title}\n`);
  for (const row of [heading, widths.map((width) => '-'.repeat(width)), ...rows])
    console.log(`| ${row.map((text, column) => text.padEnd(widths[column])).join(' | ')} |`);
}

function run() {
  console.log(ASSUMPTIONS);
  const results = HISTORIES.map(compare);
  const all = { name: 'all', sides: [0, 1].map((side) => results.flatMap(({ sides }) => sides[side])) };
  printTable('Calls', CALLS, [...results, all]);
  printTable('Bytes of diff handed to frontier agents', BYTES, [...results, all]);
  console.log(
    `\nBoth sides removed all ${sum(results, 'defects')} defects, and ended each history with the same tree.`,
  );
  return true;
}

/** A part of `npm run bench`. It has no bar to miss, and throws if the sides do not end alike. */
export const savings = { rows: ['savings'], run };
