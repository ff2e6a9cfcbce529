import { editEntry } from './world.mjs';

const CALM_RESUMES = 5;

/**
 * Plays the user: starts the run, then edits, decides and resumes, going only by the reports.
 * `lapping` is the simulation or the built CLI. Returns the log of all that happened.
 */
export async function playUser(scenario, lapping, { calmsDown = false } = {}) {
  let report = null;
  const session = async (request, edit?) => {
    if (edit) {
      const entry = editEntry(lapping.log(), edit);
      lapping.record(entry);
      lapping.edit(entry.text);
    }
    lapping.record({ kind: 'session', ...request });
    const result = await lapping.run(request);
    lapping.record({ kind: 'end', ...result, ...lapping.look() });
    if (!result.isRefused) report = result.report;
  };
  const calls = () => lapping.log().filter(({ kind }) => kind === 'call').length;

  await session({ isFirst: true, skip: [], decisions: [], maxCalls: scenario.maxCalls, stop: scenario.stop });
  for (const { edit, skip, decision, moreCalls, yes, stop } of scenario.resumes) {
    const decisions = decision && report ? decide(decision, report) : [];
    const hasPassed = report?.verdict === 'pass';
    if (hasPassed && decisions.length === 0) break;
    const maxCalls = scenario.maxCalls === undefined ? undefined : calls() + moreCalls;
    const skipped = scenario.stages.flatMap(({ name }, index) => (index === skip ? name : []));
    // Work begun after a pass is another change, which lapping refuses to take in.
    await session({ skip: skipped, decisions, maxCalls, yes, stop }, hasPassed ? undefined : edit);
  }

  // From here on the agents behave, and the user gives way wherever a report asks for it.
  for (let left = calmsDown ? CALM_RESUMES : 0; left > 0 && report?.verdict !== 'pass'; left--) {
    const open = report?.verdict === 'findings' ? report.findings.filter(({ outcome }) => outcome === 'open') : [];
    const decisions = open.map(({ id }) => ({ id, choice: 'dismiss' }));
    await session({ isCalm: true, skip: [], decisions, maxCalls: 1000, yes: true });
  }
  return lapping.log();
}

function decide({ choice, pick }, { findings, questions }) {
  const isHeldBack = ({ id, reason }) => reason.startsWith('held back') || questions.some((asked) => asked.id === id);
  const candidates = findings.filter((finding) =>
    choice === 'dismiss' || choice === 'reopen' ? finding.outcome !== 'fixed' : isHeldBack(finding),
  );
  return candidates.length > 0 ? [{ id: candidates[pick % candidates.length].id, choice }] : [];
}

export function asArgument({ id, choice }) {
  return `${id}=${choice}${choice === 'dismiss' ? ':no matter' : ''}`;
}
