// A SCRIPTED `command` agent for large-change.mjs. It knows of a bug only from the diff, and logs what it was given.
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { BUG, MENDED } from './large-change.mjs';

const [log] = process.argv.slice(2);
const { role, files, diffPath, findings } = JSON.parse(readFileSync(process.env.LAPPING_INPUT, 'utf8'));
const prompt = readFileSync(0, 'utf8');
const attached = [...prompt.matchAll(/They are in (.+\.json),/g)].flatMap(([, file]) =>
  JSON.parse(readFileSync(file, 'utf8')),
);
const given = {
  role,
  promptBytes: prompt.length,
  files: files.length,
  findings: findings.length,
  attached: attached.length,
};

const answers = {
  review() {
    const diff = readFileSync(diffPath, 'latin1');
    const patches = diff.split(/^diff --git /m).slice(1);
    Object.assign(given, { diffBytes: diff.length, patches: patches.length });
    const buggy = patches.filter((patch) => patch.includes(BUG)).map((patch) => /^\+\+\+ b\/(.*)/m.exec(patch)[1]);
    const claim = (name) => `\`${name}\` divides the total by three where the statement needs half of it.`;
    return {
      findings: buggy.flatMap((file) =>
        readFileSync(file, 'utf8')
          .split('\n')
          .flatMap((text, index, lines) =>
            text.includes(BUG)
              ? { file, line: index + 1, severity: 'major', claim: claim(/step\w+/.exec(lines[index - 2])[0]) }
              : [],
          ),
      ),
    };
  },
  verify: () => ({
    verdicts: findings.map(({ id }) => ({ id, verdict: 'confirmed', scope: 'in-scope', reason: 'scripted' })),
  }),
  fix() {
    for (const file of new Set(findings.map((finding) => finding.file))) {
      const lines = readFileSync(file, 'utf8').split('\n');
      for (const { line } of findings.filter((finding) => finding.file === file))
        lines[line - 1] = lines[line - 1].replace(BUG, MENDED);
      writeFileSync(file, lines.join('\n'));
    }
    return { fixed: findings.map(({ id }) => id), declined: [] };
  },
};
const answer = answers[role]();
appendFileSync(log, `${JSON.stringify(given)}\n`);
console.log(JSON.stringify(answer));
