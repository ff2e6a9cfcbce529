// Compiled against the installed package. Were its types `any`, each expected error would be reported as missing.
import { build, finish, type RunEvent, reportSchema, review, type Settings, type Verdict } from 'lapping';

const claims: string[] = [];
function onEvent(event: RunEvent): void {
  if (event.type === 'reviewed') claims.push(...event.findings.map(({ claim }) => claim));
}

const first = await review({ goal: 'Halve numbers', failOn: 'minor' });
const second = await finish({ goal: 'Halve numbers', message: 'Halve numbers', onEvent });
const finished: Verdict = reportSchema.parse(second).verdict;
console.log(JSON.stringify({ reviewed: first.verdict, finished, claims }));

export function neverCalled(event: RunEvent): unknown[] {
  // @ts-expect-error
  const settings: Settings = { timeoutSeconds: 'long' };
  return [
    settings,
    // @ts-expect-error
    review({ failOn: 'high' }),
    // @ts-expect-error
    finish({ panel: true }),
    // @ts-expect-error
    build({ rounds: '3' }),
    // @ts-expect-error
    first.verdict === 'clean',
    // @ts-expect-error
    first.findings[0].line.length,
    // @ts-expect-error
    event.findings,
  ];
}
