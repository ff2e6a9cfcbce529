// A SCRIPTED agent for both sides. It answers from the code in its folder alone, and logs each call that it gets.
import { appendFileSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { FLAWS, PRICE_FILE } from './sample.mjs';

const [name, log] = process.argv.slice(2);
const { role, findings, diffPath, sinceDiffPath } = JSON.parse(readFileSync(process.env.LAPPING_INPUT, 'utf8'));

const bytes = { pointedAt: statSync(sinceDiffPath ?? diffPath).size, atHand: statSync(diffPath).size };
appendFileSync(log, `${JSON.stringify({ agent: name, role, ...bytes })}\n`);

const source = readFileSync(PRICE_FILE, 'utf8');
const lineOf = ({ flawed }) => source.split('\n').findIndex((line) => line.includes(flawed)) + 1;
const present = Object.values(FLAWS).filter((flaw) => lineOf(flaw) > 0);
const defectAt = ({ line }) => present.find((flaw) => !flaw.isFalse && lineOf(flaw) === line);

const answers = {
  review: () => ({
    findings: present
      .filter(({ seenBy }) => seenBy.includes(name))
      .map((flaw) => ({ file: PRICE_FILE, line: lineOf(flaw), severity: 'major', claim: flaw.claim })),
  }),
  verify: () => ({
    verdicts: findings.map((finding) => ({
      id: finding.id,
      verdict: defectAt(finding) ? 'confirmed' : 'refuted',
      scope: 'in-scope',
      reason: 'scripted',
    })),
  }),
  fix() {
    const defects = findings.flatMap((finding) => defectAt(finding) ?? []);
    writeFileSync(
      PRICE_FILE,
      defects.reduce((text, { flawed, sound }) => text.replace(flawed, sound), source),
    );
    return {
      fixed: findings.filter(defectAt).map(({ id }) => id),
      declined: findings.filter((finding) => !defectAt(finding)).map(({ id }) => ({ id, reason: 'not a defect' })),
    };
  },
};
console.log(JSON.stringify(answers[role]()));
