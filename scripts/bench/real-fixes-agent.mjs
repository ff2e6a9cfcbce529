// A SCRIPTED agent: one finding, confirmed, and fixed by applying the patch in its home folder.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

const { role, files, findings } = JSON.parse(readFileSync(process.env.LAPPING_INPUT, 'utf8'));
if (role === 'fix') execFileSync('git', ['apply', join(homedir(), 'fix.patch')]);
const answers = {
  review: { findings: [{ file: files[0], line: 1, severity: 'major', claim: 'A later commit mends this one' }] },
  verify: { verdicts: findings.map(({ id }) => ({ id, verdict: 'confirmed', scope: 'in-scope', reason: 'scripted' })) },
  fix: { fixed: findings.map(({ id }) => id), declined: [] },
};
console.log(JSON.stringify(answers[role]));
