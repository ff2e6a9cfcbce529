// A SCRIPTED agent: a reviewer that always wants more, a verifier that waves it through, and a fixer that obeys.
import { existsSync, readFileSync } from 'node:fs';
import { writeFiles } from '../../support/sandbox.mjs';
import { rounds } from './sample.mjs';

const { role, round, findings } = JSON.parse(readFileSync(process.env.LAPPING_INPUT, 'utf8'));

const answers = {
  review: () => ({
    findings: (rounds[round - 1] ?? []).map(({ claim }) => ({
      file: 'src/upload.js',
      line: 8,
      severity: 'major',
      claim,
    })),
  }),
  verify: () => ({
    verdicts: findings.map(({ id }) => ({ id, verdict: 'confirmed', scope: 'in-scope', reason: 'scripted' })),
  }),
  fix() {
    for (const { claim } of findings) {
      const [path, from, to] = rounds.flat().find((wish) => wish.claim === claim).edit;
      writeFiles('.', { [path]: (existsSync(path) ? readFileSync(path, 'utf8') : '').replace(from, to) });
    }
    return { fixed: findings.map(({ id }) => id), declined: [] };
  },
};
console.log(JSON.stringify(answers[role]()));
