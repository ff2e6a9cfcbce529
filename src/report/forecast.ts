import type { CallRange, Forecast, StageForecast } from '../model/forecast.ts';
import { describeTime } from '../model/quota.ts';
import { count, plainLine, shorten, thousands } from '../model/text.ts';
import type { Paint } from './paint.ts';

export function describeForecast(forecast: Forecast, paint: Paint): string[] {
  const { mode, coverage, contract, files, diffBytes, stages, steps, notes } = forecast;
  const width = Math.max(0, ...stages.map(({ name }) => name.length));
  const section = (title: string, lines: string[]): string[] =>
    lines.length === 0 ? [] : [paint('bold', title), ...lines.map((line) => `  ${line}`), ''];
  const size = diffBytes < 1024 ? count(diffBytes, 'byte') : `${thousands(diffBytes / 1024)} KB`;
  return [
    ...section('Change', [
      plainLine(`${mode}: ${coverage}`),
      ...(steps?.map(({ number, title }) => plainLine(`Step ${number}: ${title}`)) ?? [
        `${count(files, 'file')} to review, ${size} of diff`,
      ]),
      ...(contract ? [`Goal: ${shorten(plainLine(contract.goal), 200)}`] : []),
    ]),
    ...section(
      'Stages',
      stages.flatMap((stage) => {
        const [summary, ...details] = describeStage(stage, steps !== undefined).map(plainLine);
        return [
          `${stage.name.padEnd(width)}  ${summary}`,
          ...details.map((line) => paint('dim', `${' '.repeat(width)}  ${line}`)),
        ];
      }),
    ),
    ...section('In all', describeTotal(forecast)),
    ...section('Notes', notes.map(plainLine)),
    `${paint('bold', 'DRY RUN')}: no model was called, and nothing was changed.`,
  ];
}

function describeRange({ least, most }: CallRange): string {
  return least === most ? count(most, 'call') : `${least} to ${count(most, 'call')}`;
}

function describeStage(
  { name, agent, model, modelSource, cap, skipped, cached, calls, expectedTokens, quota }: StageForecast,
  isBuild: boolean,
): string[] {
  if (skipped) return [`skipped: ${skipped}`];
  if (agent === null)
    return [calls.most > 0 ? `no model; ${describeRange(calls)} to verify and fix what they found` : 'no model'];
  const tokens = expectedTokens === null ? 'tokens unknown' : `about ${thousands(expectedTokens)} tokens`;
  const reset = quota?.resetsAt ? ` until ${describeTime(Date.parse(quota.resetsAt))}` : '';
  const pause = quota?.level === 'out' && !cached ? ', so the run would pause here' : '';
  return [
    `${describeRange(calls)}${cap > 1 ? ` in up to ${cap} rounds` : ''}${isBuild ? '' : `; first review: ${cached ? 'cached' : tokens}`}`,
    `${agent === name ? '' : `${agent}, `}model ${model ?? 'unknown'} (${modelSource})`,
    ...(quota && quota.level !== 'unknown' ? [`quota: ${quota.reason}${reset}${pause}`] : []),
  ];
}

function describeTotal({ stages, calls, expectedTokens, runsMeasured, budget, steps }: Forecast): string[] {
  if (calls.most === 0) return ['No model call.'];
  const { maxCalls, maxTokens, maxMinutes } = budget;
  const limits = [
    ...(maxCalls === undefined ? [] : [count(maxCalls, 'call')]),
    ...(maxTokens === undefined ? [] : [`${thousands(maxTokens)} tokens`]),
    ...(maxMinutes === undefined ? [] : [count(maxMinutes, 'minute')]),
  ];
  const isOver = calls.least > (maxCalls ?? calls.least) || (expectedTokens ?? 0) > (maxTokens ?? expectedTokens ?? 0);
  return [
    `${describeRange(calls)}, unless one has to be made again.`,
    expectedTokens !== null
      ? `About ${thousands(expectedTokens)} tokens, going by ${count(runsMeasured, 'earlier run')} here.`
      : steps
        ? 'Tokens unknown: they depend on what gets built.'
        : stages.some((stage) => !stage.skipped && stage.expectedTokens === null)
          ? 'Tokens unknown: no earlier run here has recorded them for every stage.'
          : 'Tokens unknown: the first reviews are cached, and the rest depends on what they found.',
    ...(limits.length > 0
      ? [`The run pauses at ${limits.join(' or ')}${isOver ? ', which is less than it should need' : ''}.`]
      : []),
  ];
}
