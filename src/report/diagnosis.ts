import { groupBy } from '../model/group-by.ts';
import { type AgentHealth, type Diagnosis, type HealthCheck, type HealthStatus, isFault } from '../model/health.ts';
import { count, plainLine } from '../model/text.ts';
import type { Colour, Paint } from './paint.ts';
import { WIDTH, wrap } from './wrap.ts';

const MARKS: Record<HealthStatus, [mark: string, colour: Colour]> = {
  ok: ['ok', 'green'],
  note: ['-', 'dim'],
  'not-checked': ['?', 'dim'],
  warning: ['warn', 'yellow'],
  fault: ['FAULT', 'red'],
};
const [MARK_WIDTH, NAME_WIDTH] = [6, 12];
const DETAIL_COLUMN = 2 + MARK_WIDTH + NAME_WIDTH;
/** Stands for a space at which no line may break. */
const TIE = '\u00a0';

const STATES: Record<AgentHealth['state'], string> = {
  ready: 'ready',
  unconfirmed: 'no fault found, but not all was checked',
  faulty: 'not ready',
  'not-installed': 'not installed',
};

const OUTLOOKS: Record<Diagnosis['verdict'], string> = {
  ready: 'READY: nothing that was checked stands in the way of a run.',
  error: 'NOT READY: a run could not start.',
  incomplete: 'NOT READY: a run would end incomplete.',
  paused: 'NOT READY: a run would pause for quota.',
};

export function describeDiagnosis(diagnosis: Diagnosis, paint: Paint): string[] {
  const section = (title: string, lines: string[]): string[] => [
    ...indent(title, 0).map((line) => paint('bold', line)),
    ...lines,
    '',
  ];
  // A sandbox is the same obstacle to every agent, so a remedy is given where it first applies.
  const given = new Set<string | undefined>();
  const rows = (checks: readonly HealthCheck[]): string[] =>
    withGapsJoined(checks).flatMap((check) => {
      const remedy = check.remedy && given.has(check.remedy) ? 'As above.' : check.remedy;
      given.add(check.remedy);
      return describeCheck({ ...check, remedy }, paint);
    });
  return [
    ...section('This machine', rows(diagnosis.machine)),
    ...diagnosis.agents.flatMap((agent) => section(`${agent.label}: ${STATES[agent.state]}`, rows(agent.checks))),
    ...section('Stages of a run here', describeStages(diagnosis)),
    ...describeOutlook(diagnosis, paint),
  ];
}

/** Several checks at the end that were left out for one reason take one line. */
function withGapsJoined(checks: readonly HealthCheck[]): readonly HealthCheck[] {
  const last = checks.at(-1);
  const start = checks.findLastIndex(({ status, detail }) => status !== 'not-checked' || detail !== last?.detail) + 1;
  return last && checks.length - start > 2 ? [...checks.slice(0, start), { ...last, name: 'the rest' }] : checks;
}

/** A command that fits a line stays whole, to be copied. */
function indent(text: string, column: number, lead = ''): string[] {
  const room = WIDTH - column;
  const tied = plainLine(text).replace(/`[^`]+`/g, (command) =>
    command.length < room - 1 ? command.replaceAll(' ', TIE) : command,
  );
  return wrap(tied, room).map(
    (line, index) => `${(index === 0 ? lead : '').padStart(column)}${line.replaceAll(TIE, ' ')}`,
  );
}

function describeCheck({ name, status, detail, remedy }: HealthCheck, paint: Paint): string[] {
  const [mark, colour] = MARKS[status];
  const [first = '', ...rest] = indent(status === 'not-checked' ? `not checked: ${detail}` : detail, DETAIL_COLUMN);
  return [
    `  ${paint(colour, mark.padEnd(MARK_WIDTH))}${name.replace('-', ' ').padEnd(NAME_WIDTH)}${first.trimStart()}`,
    ...rest,
    ...(remedy ? indent(remedy, DETAIL_COLUMN + 2, '→ ') : []),
  ];
}

function describeStages({ stages }: Diagnosis): string[] {
  if (!stages) return ['  Not known until the settings can be used.'];
  const width = Math.min(20, Math.max(...stages.map(({ name }) => name.length)));
  return stages.flatMap(({ name, cap, required, skipped }) => {
    const rounds = cap === undefined ? 'no model' : `up to ${count(cap, 'round')}${required ? '' : ', optional'}`;
    const outlook = skipped ? `skipped: ${skipped}` : rounds;
    return name.length > width
      ? indent(`${name}: ${outlook}`, 2)
      : indent(outlook, width + 4, `  ${name.padEnd(width)}  `);
  });
}

function describeOutlook({ verdict, problems, agents }: Diagnosis, paint: Paint): string[] {
  const spared = agents.filter(({ checks }) => checks.some(isFault)).map(({ label }) => label);
  const aside =
    verdict === 'ready' && spared.length > 0 ? `It would do without ${spared.join(' and ')}; see above.` : '';
  const lines = [...groupBy(problems, ({ suggestion }) => suggestion)].flatMap(([suggestion, alike]) => [
    ...alike.flatMap(({ message }) => indent(message, 2)),
    ...indent(suggestion, 4, '→ '),
  ]);
  return [paint(verdict === 'ready' ? 'green' : 'red', OUTLOOKS[verdict]), ...indent(aside, 2), ...lines];
}
