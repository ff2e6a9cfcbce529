// Reports that are built by hand, for the renderers. No model said any of this.
import { errorReport } from '../../src/report/build-report.ts';

export const PATCH = `diff --git a/src/retry.ts b/src/retry.ts
index 1111111..2222222 100644
--- a/src/retry.ts
+++ b/src/retry.ts
@@ -1,5 +1,5 @@
 export async function retry(task, attempts) {
-  for (let attempt = 0; attempt <= attempts; attempt++) {
+  for (let attempt = 0; attempt < attempts; attempt++) {
     await task();
   }
 
`;

export function reported(details = {}) {
  return {
    ...{
      id: 'F1',
      file: 'src/retry.ts',
      line: 2,
      severity: 'major',
      category: 'bug',
      claim: 'It tries once too often.',
    },
    ...{ sources: ['one'], outcome: 'open', reason: 'confirmed', reReviewed: false },
    fingerprint: `print-${details.id ?? 'F1'}`,
    ...details,
  };
}

export function stage(name, status, details = {}) {
  const rounds = status === 'skipped' ? [] : [{ status, cached: false }];
  return { name, model: null, modelSource: null, status, reason: 'done', required: true, rounds, ...details };
}

export function reportWith(details = {}) {
  return {
    ...errorReport(undefined),
    ...{ run: '20260101-120000000-ab12', verdict: 'findings', failOn: 'major', mode: 'post-commit' },
    coverage: '1 commit, against main',
    ...details,
  };
}

/** Every field is set, and every outside text in it is what `say` makes of a plausible one. */
export function fullReport(say = (text) => text) {
  const finding = (id, claim, details) =>
    reported({
      id,
      claim: say(claim),
      file: say('src/retry.ts'),
      category: say('bug'),
      reason: say('confirmed by reading the loop'),
      sources: [say('one')],
      ...details,
    });
  const patch = PATCH.replace('await task();', () => say('await task();').replaceAll('\n', '\n '));
  const size = { files: 3, added: 84, removed: 12, testLines: 20 };
  const followUp = {
    file: say('src/retry.ts'),
    line: 4,
    severity: 'minor',
    reason: say('the fix adds a dependency'),
    fix: say('Use a queue.'),
  };
  return reportWith({
    base: 'c'.repeat(40),
    coverage: say('3 commits, against main'),
    contract: {
      goal: say('Retry failed uploads'),
      inScope: [say('src/**')],
      nonGoals: [say('A new queue')],
      doneWhen: [say('`$ npm test`')],
    },
    stages: [
      stage('rules', 'findings', { reason: say('applied 8 rules') }),
      stage(say('bug'), 'clean', {
        ...{ agent: say('one'), model: say('scripted-1'), reason: say('its last round found nothing') },
        rounds: [
          {
            status: 'failed',
            cached: false,
            seconds: 3.2,
            reason: say('the answer was cut off'),
            model: say('scripted-0'),
          },
          { status: 'findings', cached: false, seconds: 94 },
          { status: 'clean', cached: false, seconds: 41, parts: 3 },
        ],
      }),
      stage('quality', 'skipped', { required: false, reason: say('two is not installed') }),
    ],
    helpers: [{ role: 'verify', agent: say('one'), model: say('scripted-1'), sameVendor: true }],
    panel: {
      ...{
        lenses: ['bug', 'security'],
        found: 9,
        rejected: 1,
        deferred: 2,
        verified: 6,
        uncertain: 1,
        unverified: 0,
        merged: 4,
      },
      fixes: { unchanged: 2, refined: 1, unverifiable: 0 },
    },
    findings: [
      finding('F1', 'This line looks like a key.', {
        severity: 'critical',
        rule: 'hardcoded-secret',
        category: 'security',
        fix: say('Read it from the environment.'),
      }),
      finding('F2', 'The loop runs `attempts + 1` times, so a failed upload is sent once too often.', {
        ...{ endLine: 3, evidence: say('`attempt <= attempts` with a start of 0'), fix: say('Compare with `<`.') },
        ...{ lenses: ['bug', 'security'], fixCheck: { status: 'refined', reason: say('the bound was wrong') } },
        ...{
          recurring: { runs: 2, since: '20251231-090000000-77aa' },
          patch,
          patchFile: say('patches/1.patch'),
          patchAlsoFixes: ['F4'],
        },
      }),
      finding('F3', 'Retries do not back off.', {
        ...{ severity: 'minor', uncertain: true, noPatchReason: say('the gate held it back') },
        breaches: [{ rule: 'dependency', path: say('package.json'), reason: say('adds dependency p-retry') }],
        failedCheck: { run: say('npm test'), output: say('1 failed') },
      }),
      finding('F4', 'Debugging output.', { severity: 'nit', rule: say('no-debug'), fix: say('Remove it.') }),
      finding('F5', 'The error is swallowed.', { outcome: 'fixed' }),
      finding('F6', 'Uploads are not queued.', {
        outcome: 'deferred',
        severity: 'minor',
        parkedPatch: say('patches/2.patch'),
      }),
      finding('F7', 'It throws on zero.', {
        outcome: 'rejected',
        disputed: true,
        settledIn: '20251231-090000000-77aa',
      }),
    ],
    summary: { filesReviewed: 3, critical: 1, major: 2, minor: 2, nit: 1 },
    skippedFiles: [
      { path: say('logo.png'), reason: 'binary' },
      { path: say('package-lock.json'), reason: 'lock' },
    ],
    checks: [{ run: say('npm run lint'), status: 'green', isDoneWhen: false, wasRedBefore: false, output: '' }],
    commits: ['d'.repeat(40)],
    unreviewed: [{ commit: 'd'.repeat(40), paths: [say('src/retry.ts')], patch }],
    trailers: [say('Assisted-by: Scripted:scripted-1')],
    questions: [
      {
        id: 'F3',
        text: say('Retries do not back off.'),
        choices: ['widen', 'stopgap', 'defer'],
        rules: ['dependency'],
        patch,
        recommended: 'defer',
        why: say('it is slight'),
      },
    ],
    followUps: [
      { ...followUp, id: 'F6', kind: 'held-back', claim: say('Uploads are not queued.'), patch },
      {
        ...followUp,
        id: 'E1',
        kind: 'deferred',
        claim: say('There is no time-out.'),
        settledIn: '20251231-090000000-77aa',
      },
    ],
    size: { before: size, after: size, heldBack: { ...size, ids: ['F6'] } },
    calls: 7,
    notes: [say('The agents are scripted.')],
    obstacles: [
      {
        message: say('2 findings are open at major or above: F1, F2.'),
        suggestion: say('Mend the code and run `lapping review`.'),
      },
    ],
  });
}

/** What would be markup, a link, a mention or a command somewhere. */
export const HOSTILE = [
  '"\'></code></pre></details></title></style><script>document.title="forged"</script>',
  '<img src=https://example.invalid/x onerror=alert(1)> <b class=forged id=forged>![a](x.png) [b](0) {0} @team #12',
  '::error::forged %0A::stop-commands::x, a=b ##[error]x \u001b[2J\u202e\r\ud800',
  '```',
  '# <!-- lapping-report --> `a` $& \\',
].join('\n');
