// Whole runs at the stated limits: time, and the peak memory of lapping's own process. `node limits.mjs [WORD]` picks cases.
import { readFileSync } from 'node:fs';
import { cpus, totalmem } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { BUG, largeChange, MB } from '../../test/limits/support/large-change.mjs';
import { startChange, withSandbox, writeFiles } from '../support/sandbox.mjs';

const fromRoot = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

const CASES = {
  small: { files: 10, megabytes: 0.01, bugs: 1 },
  files: { files: 5000, megabytes: 1, bugs: 1 },
  findings: { files: 1000, megabytes: 1, bugs: 1000 },
  'large files': { files: 4, megabytes: 50, bugs: 1000 },
  together: { files: 5000, megabytes: 50, bugs: 1000 },
  'every limit': { files: 10_000, megabytes: 85, bugs: 2000 },
};

function cpuSeconds(times) {
  return [...times.matchAll(/(\d+)m([\d.]+)s/g)].reduce(
    (sum, [, minutes, seconds]) => sum + minutes * 60 + Number(seconds),
    0,
  );
}

function measure(size, mode) {
  return withSandbox({}, (sandbox) => {
    const { home, run, git } = sandbox;
    const [log, peakFile, timesFile] = ['calls.jsonl', 'peak', 'times'].map((name) => join(home, name));
    const command = [process.execPath, fromRoot('test/limits/support/bug-agent.mjs'), log];
    const settings = { agents: { scripted: { command } }, stages: ['rules', 'scripted'], maxReviewBytes: 100 * MB };
    writeFiles(home, { '.config/lapping/config.jsonc': JSON.stringify(settings) });
    const { before, after } = largeChange(size);
    startChange(sandbox, before, after, { message: 'Start billing', branch: 'statements' });
    // A repack in the background would be timed with the run.
    git('config', 'gc.auto', '0');
    if (mode === 'post-commit') {
      git('add', '.');
      git('commit', '--quiet', '--message', 'Add statements');
    }

    const node = [process.execPath, ...process.execArgv, '--import', fromRoot('test/limits/support/peak-memory.mjs')];
    const lapping = [
      fromRoot('dist/lapping.js'),
      '--goal',
      'Add statements',
      '-m',
      'Add statements',
      '--format',
      'json',
    ];
    // The shell's `times` counts git and the agent too, and holds up on a busy machine, as wall time does not.
    const timed = ['sh', '-c', '"$@" && times > "$0"', timesFile, 'env', `PEAK_MEMORY_FILE=${peakFile}`];
    const started = performance.now();
    const report = JSON.parse(run([...timed, ...node, ...lapping]));
    const seconds = (performance.now() - started) / 1000;

    // Exit 1 from grep: no bug is left in what was committed.
    run(['git', 'grep', '--quiet', '--fixed-strings', BUG, 'HEAD'], { allowed: [1] });
    const calls = readFileSync(log, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    return {
      mode: report.mode,
      verdict: report.verdict,
      'files in diff': calls[0].patches,
      'diff MB': Math.round(calls[0].diffBytes / MB),
      fixed: report.findings.filter(({ outcome }) => outcome === 'fixed').length,
      'largest prompt KB': Math.round(Math.max(...calls.map(({ promptBytes }) => promptBytes)) / 1024),
      'wall s': Math.round(seconds),
      'CPU s': Number(cpuSeconds(readFileSync(timesFile, 'utf8')).toFixed(1)),
      'peak MB': Math.round(Number(readFileSync(peakFile, 'utf8'))),
    };
  });
}

const rows = Object.entries(CASES).flatMap(([name, size]) =>
  ['pre-commit', 'post-commit']
    .filter((mode) => `${name} ${mode}`.includes(process.argv[2] ?? ''))
    .map((mode) => {
      const row = { case: name, ...measure(size, mode) };
      console.error(Object.values(row).join(' '));
      return row;
    }),
);
console.log(
  `The agents are SCRIPTED. ${cpus().length} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / MB / 1024)} GB, Node ${process.version}.`,
);
console.table(rows.map((row) => ({ ...row, 'CPU ratio': Number((row['CPU s'] / rows[0]['CPU s']).toFixed(1)) })));
