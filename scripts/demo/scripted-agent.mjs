// A SCRIPTED stand-in for a model: it gives fixed answers about the demo's sample change.
// It speaks the `command` agent protocol, so it is also a small example of that.
import { readFileSync, writeFileSync } from 'node:fs';

const { role, findings } = JSON.parse(readFileSync(process.env.LAPPING_INPUT, 'utf8'));

const replaceIn = (file, from, to) => writeFileSync(file, readFileSync(file, 'utf8').replaceAll(from, to));

const SCRIPT = [
  {
    finding: { line: 6, severity: 'major', claim: 'A discounted total can be a fraction of a cent' },
    verdict: { verdict: 'confirmed', reason: '15% off 999 cents gives 849.15, and AGENTS.md asks for whole cents.' },
    fix: () => replaceIn('src/cart.js', 'cents * (1 - percent / 100)', 'Math.round((cents * (100 - percent)) / 100)'),
  },
  {
    finding: { line: 4, severity: 'minor', claim: 'An empty cart makes reduce throw' },
    verdict: { verdict: 'refuted', reason: 'reduce is given 0 as its first value, so an empty cart totals 0.' },
  },
  {
    finding: { line: 3, severity: 'minor', claim: 'Receipts cannot show a discount' },
    verdict: { verdict: 'confirmed', reason: 'src/receipt.js calls total() without a code.' },
    fix: () => replaceIn('src/receipt.js', '(items)', '(items, code)'),
  },
];

const entryFor = ({ claim }) => SCRIPT.find(({ finding }) => finding.claim === claim);

const ROLES = {
  review() {
    const isUnfixed = readFileSync('src/cart.js', 'utf8').includes('(1 - percent / 100)');
    return { findings: isUnfixed ? SCRIPT.map(({ finding }) => ({ file: 'src/cart.js', ...finding })) : [] };
  },
  verify: () => ({ verdicts: findings.map((each) => ({ id: each.id, scope: 'in-scope', ...entryFor(each).verdict })) }),
  fix() {
    for (const finding of findings) entryFor(finding).fix();
    return { fixed: findings.map(({ id }) => id), declined: [] };
  },
  message: () => ({ subject: 'Add discount codes to the cart total' }),
};

console.log(JSON.stringify(ROLES[role]()));
