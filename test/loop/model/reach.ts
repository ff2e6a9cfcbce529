/** What a played scenario got to see, as labels. The tests use them to show that the generators reach the hard cases. */
export function reachedIn({ command, mode }, log) {
  const labels = new Set();
  let [session] = log;
  for (const entry of log) {
    if (entry.kind === 'session') session = entry;
    // Calm agents are not generated.
    if (session.isCalm) break;
    for (const label of LABELS[entry.kind]?.(entry, { command, mode, session }) ?? []) if (label) labels.add(label);
  }
  return labels;
}

const LABELS = {
  call: ({ role, act, round }) => [`${role} ${act}`, round > 3 && 'a round past every cap'],
  end({ report, isRefused }, { command, mode, session }) {
    if (!report) return [!isRefused && 'killed'];
    const { verdict, stopped, findings, stages, checks, commits } = report;
    return [
      `${command} ${verdict}`,
      stopped && `stopped by ${stopped.kind}`,
      verdict === 'pass' && !session.isFirst && 'pass on resume',
      verdict === 'pass' && commits.length > 0 && findings.some(({ outcome }) => outcome === 'fixed') && `${mode} fix`,
      session.skip.length > 0 && 'skip',
      ...session.decisions.map(({ choice }) => `decide ${choice}`),
      ...findings.map(({ outcome }) => `${command} ${outcome}`),
      findings.some(({ failedCheck }) => failedCheck) && 'rolled back',
      stages.some(({ reason }) => reason.startsWith('reached its cap')) && 'cap reached',
      checks.some(({ wasRedBefore }) => wasRedBefore) && 'red before',
    ];
  },
};
