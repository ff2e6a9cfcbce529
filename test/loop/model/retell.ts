const MAX_RETOLD = 100;

/** Adds to a broken promise the story that led to it. */
export async function retelling(lapping, play) {
  try {
    return await play();
  } catch (cause) {
    throw new Error(`${cause.message}\n${retell(lapping.log().slice(0, MAX_RETOLD))}`, { cause });
  }
}

function retell(log) {
  return log.map((entry) => TELLERS[entry.kind](entry)).join('\n');
}

const brief = (value) => JSON.stringify(value).replaceAll('"', '');

const TELLERS = {
  session: ({ kind: _, ...request }) => `run ${brief(request)}`,
  edit: ({ text }) => `  the user writes ${text.trim()}`,
  check: ({ index, isRed }) => `  check ${index} is ${isRed ? 'red' : 'green'}`,
  call: ({ agent, role, round, act, claims, asked }) => `  ${agent} ${role} ${round}: ${act} ${brief(claims ?? asked)}`,
  end({ report, isRefused, commits }) {
    if (!report) return isRefused ? '  refused' : '  killed';
    const findings = report.findings.map(
      ({ id, severity, outcome, reason }) => `${id} ${severity} ${outcome} (${reason})`,
    );
    const problems = [report.stopped ?? [], report.obstacles].flat().map(({ message }) => message);
    return `  => ${report.verdict}, ${commits} commits; ${[...problems, ...findings].join('; ')}`;
  },
};
