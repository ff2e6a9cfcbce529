// Measures `sameIssue` on a file with one `{ pr, a, b, same }` a line, and fits the numbers that it ships with.
import { existsSync, readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { sameLinePairs } from '../../test/triage/same-line/pairs.mjs';
import { loadSource } from '../support/load-source.mjs';
import { fitThreshold, fitWeights, measure } from './fit.mjs';

const BASELINE_OVERLAP = 0.14;
// The aim is 0.95. A threshold does worse on new pull requests than on those it was fitted to, hence the margin.
const TARGET_PRECISION = 0.955;
// Two bugs on one line are what a run must tell apart, and real pairs hold few of them.
const SAME_LINE_DIFFERENCE_IMPORTANCE = 3;
const OTHER_THRESHOLDS = [0.5, 0.6, 0.7, 0.8, 0.9];

const { values: options, positionals } = parseArgs({
  options: { weights: { type: 'boolean' } },
  allowPositionals: true,
});
if (positionals.length !== 1 || !existsSync(positionals[0])) {
  console.error('Expected the path of a pairs file: node scripts/bench/same-issue.mjs PAIRS.jsonl [--weights]');
  process.exit(2);
}

const { compareTexts, weigh, likeness, sameIssue, SAME_ISSUE } = await loadSource(
  'triage/same-issue.ts',
  'triage/wording/compare.ts',
);
const real = readPairs(positionals[0]).map((pair) => toExample(pair, 1));
const tuning = sameLinePairs('tuning').map((pair) => toExample(pair, pair.same ? 1 : SAME_LINE_DIFFERENCE_IMPORTANCE));

if (options.weights) console.log(fit(real));
else printFigures();

function printFigures() {
  const unseen = crossValidate();
  const heldOut = sameLinePairs('held-out');
  const isShippedMerge = ({ a, b }) => sameIssue(a, b);
  const isBaselineMerge = ({ a, b }) => wordOverlap(a, b) >= BASELINE_OVERLAP;

  console.log(`${real.length} pairs from ${new Set(real.map(({ pr }) => pr)).size} pull requests`);
  printRow('word overlap', real, isBaselineMerge);
  printRow(`shipped, at ${SAME_ISSUE}`, real, isShippedMerge);
  printRow('leave one pull request out', unseen, ({ score, threshold }) => score >= threshold);
  for (const fixed of OTHER_THRESHOLDS) printRow(`  the same, at ${fixed}`, unseen, ({ score }) => score >= fixed);

  console.log('\nClaims about one line (model-written, model-labelled)');
  printRow('tuning: shipped', tuning, isShippedMerge);
  printRow('held out: word overlap', heldOut, isBaselineMerge);
  printRow('held out: shipped', heldOut, isShippedMerge);
  for (const fixed of OTHER_THRESHOLDS)
    printRow(`  the same, at ${fixed}`, heldOut, ({ a, b }) => likeness(a, b) >= fixed);
}

/** Scores each pull request by weights and a threshold that were fitted without it. */
function crossValidate() {
  const pullRequests = [...new Set(real.map(({ pr }) => pr))];
  return pullRequests.flatMap((left) => {
    const { weights, threshold } = fit(real.filter(({ pr }) => pr !== left));
    return real.filter(({ pr }) => pr === left).map((pair) => ({ ...withScore(pair, weights), threshold }));
  });
}

function fit(pairs) {
  const weights = fitWeights([...pairs, ...tuning].filter(({ evidence }) => evidence));
  return {
    weights,
    threshold: fitThreshold(
      pairs.map((pair) => withScore(pair, weights)),
      TARGET_PRECISION,
    ),
  };
}

function toExample(pair, importance) {
  const comparison = compareTexts(pair.a, pair.b);
  return {
    ...pair,
    importance,
    ...(typeof comparison === 'number' ? { score: comparison } : { evidence: comparison }),
  };
}

function withScore({ same, score, evidence }, weights) {
  return { same, score: score ?? weigh(evidence, weights) };
}

function wordOverlap(a, b) {
  const [these, those] = [a, b].map((text) => new Set(text.toLowerCase().match(/[a-z0-9]+/g)));
  const shared = [...these].filter((word) => those.has(word)).length;
  return shared / (these.size + those.size - shared);
}

function printRow(label, pairs, isMerged) {
  const { precision, recall, f1, wrongMerges, different, duplicates } = measure(pairs, isMerged);
  console.log(
    `${label.padEnd(28)} precision ${precision.toFixed(3)}  recall ${recall.toFixed(3)} of ${duplicates}` +
      `  F1 ${f1.toFixed(3)}  wrong merges ${wrongMerges} of ${different}`,
  );
}

function readPairs(path) {
  const lines = readFileSync(path, 'utf8').split('\n');
  return lines.filter((line) => line.trim() !== '').map((line) => JSON.parse(line));
}

/** Node 20 cannot import TypeScript, and the package exports only `sameIssue`. */
