const NEWTON_STEPS = 12;
// Keeps the weights small where the signs repeat one another.
const RIDGE = 2;

/** Logistic regression by Newton's method, over examples of `{ evidence, same, importance }`. */
export function fitWeights(examples) {
  const signs = Object.keys(examples[0].evidence);
  const rows = examples.map((example) => ({ ...example, values: signs.map((sign) => example.evidence[sign]) }));
  let weights = signs.map(() => 0);
  for (let step = 0; step < NEWTON_STEPS; step++) {
    const change = newtonStep(rows, weights);
    weights = weights.map((weight, index) => weight + change[index]);
  }
  return Object.fromEntries(signs.map((sign, index) => [sign, round(weights[index])]));
}

/** The lowest threshold that reaches the precision, over pairs of `{ score, same }`; 1 if none does. */
export function fitThreshold(scored, leastPrecision) {
  const thresholds = Array.from({ length: 99 }, (_, index) => (index + 1) / 100);
  return thresholds.find((at) => measure(scored, ({ score }) => score >= at).precision >= leastPrecision) ?? 1;
}

export function measure(pairs, isMerged) {
  const merged = pairs.filter(isMerged);
  const right = merged.filter(({ same }) => same).length;
  const duplicates = pairs.filter(({ same }) => same).length;
  return {
    precision: right / merged.length,
    recall: right / duplicates,
    f1: (2 * right) / (merged.length + duplicates),
    wrongMerges: merged.length - right,
    different: pairs.length - duplicates,
    duplicates,
  };
}

function newtonStep(rows, weights) {
  const curvature = weights.map((_, row) => weights.map((_, column) => (row === column ? RIDGE : 0)));
  const slope = weights.map((weight) => -RIDGE * weight);
  for (const { values, same, importance } of rows) {
    const chance = 1 / (1 + Math.exp(-values.reduce((sum, value, index) => sum + value * weights[index], 0)));
    for (const [row, value] of values.entries()) {
      slope[row] += importance * (Number(same) - chance) * value;
      for (const [column, other] of values.entries()) {
        curvature[row][column] += importance * chance * (1 - chance) * value * other;
      }
    }
  }
  return solve(curvature, slope);
}

/** Gauss-Jordan elimination. The matrix is positive definite, so no pivot is zero. */
function solve(matrix, vector) {
  let rows = matrix.map((row, index) => [...row, vector[index]]);
  for (const pivot of vector.keys()) {
    const unit = rows[pivot].map((value) => value / rows[pivot][pivot]);
    rows = rows.map((row, index) => (index === pivot ? unit : row.map((value, at) => value - row[pivot] * unit[at])));
  }
  return rows.map((row) => row.at(-1));
}

function round(value) {
  return Math.round(value * 100) / 100;
}
