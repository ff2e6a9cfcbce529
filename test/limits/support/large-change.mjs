// Large changes with planted bugs, for the tests and the benchmark. bug-agent.mjs finds and fixes them.

export const MB = 1024 * 1024;
export const BUG = 'total / 3';
export const MENDED = 'total / 2';

function step(name, expression) {
  return `function ${name}(orders, rate) {\n  const total = orders.reduce((sum, order) => sum + order.amount * rate, 0);\n  return ${expression};\n}\n\n`;
}

/** JavaScript of at least `bytes`, with `bugs` planted evenly in it. */
export function source(number, bytes, bugs = 0) {
  const steps = Math.max(bugs, Math.ceil(bytes / step('step0x0', 'total').length));
  const hasBug = (index) => Math.floor(((index + 1) * bugs) / steps) > Math.floor((index * bugs) / steps);
  const body = Array.from({ length: steps }, (_, index) =>
    step(`step${number}x${index}`, hasBug(index) ? BUG : 'total'),
  );
  return `${body.join('')}export default step${number}x0;\n`;
}

/** The names are long, so that 5,000 of them fit in no single argument. */
export function pathOf(number) {
  return `packages/billing-${number % 50}/src/calculations/monthly-statement-${number}.js`;
}

/**
 * `before` has a one-line version of every other file, so the change both edits and adds.
 * With `buggyBytes`, the files that a fix will have parsed are that small, and the others hold the bulk.
 */
export function largeChange({ files, megabytes, bugs, buggyBytes }) {
  const [before, after] = [{ 'README.md': 'Billing\n' }, {}];
  const bytes = (megabytes * MB) / (buggyBytes ? files - bugs : files);
  for (let number = 0; number < files; number++) {
    const planted = Math.floor((bugs + files - 1 - number) / files);
    if (number % 2 === 0) before[pathOf(number)] = `export default ${number};\n`;
    after[pathOf(number)] = source(number, (planted > 0 && buggyBytes) || bytes, planted);
  }
  return { before, after };
}
