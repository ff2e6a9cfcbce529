import type { PanelReport, Report, RoundReport, StageReport } from '../../model/report.ts';
import { describeParts } from '../standing.ts';
import { describeHelpers } from '../verdict-words.ts';
import { badge, type Html, html, prose, type Tone } from './markup.ts';

const TONES: Record<StageReport['status'], Tone> = {
  clean: 'good',
  findings: 'warn',
  skipped: 'quiet',
  blocked: 'bad',
  failed: 'bad',
  unavailable: 'bad',
  mutated: 'bad',
};

function duration(seconds: number): string {
  const whole = Math.round(seconds);
  return whole < 60
    ? `${seconds < 10 ? seconds.toFixed(1) : whole} s`
    : `${Math.floor(whole / 60)} min ${whole % 60} s`;
}

function roundItem(
  { status, cached, model, reason, seconds, parts }: RoundReport,
  index: number,
  stage: StageReport,
): Html {
  const details = [
    ...(seconds === undefined ? [] : [duration(seconds)]),
    ...describeParts(parts),
    ...(cached ? ['cached'] : []),
    ...(model && model !== stage.model ? [model] : []),
    ...(reason && reason !== stage.reason ? [reason] : []),
  ];
  return html`<li class="${TONES[status]}"><span>Round ${index + 1}</span> <strong>${status}</strong> <span>${details.join(' · ')}</span></li>`;
}

function stageItem(stage: StageReport): Html {
  const { name, agent, model, status, reason, required, rounds } = stage;
  const served = [agent, model, !required && 'optional'].filter(Boolean).join(' · ');
  return html`<li class="${TONES[status]}"><div class="stage"><h3>${name}</h3> ${badge(TONES[status], status)} <span class="aside">${served}</span>
<p class="aside">${prose(reason)}</p></div>
${rounds.length > 0 && html`<ol class="rounds">${rounds.map((round, index) => roundItem(round, index, stage))}</ol>`}</li>\n`;
}

export function timeline(report: Report): Html {
  const { stages, helpers } = report;
  const credits = describeHelpers(report).map((line) => `${line}.`);
  return html`<div class="box"><ol class="timeline">${stages.map(stageItem)}</ol>
${helpers.length > 0 && html`<p class="aside helpers">${credits.join(' ')}</p>`}</div>`;
}

export function panelSteps(panel: PanelReport): Html {
  const { lenses, found, rejected, deferred, verified, uncertain, unverified, merged, fixes } = panel;
  const unjudged = unverified > 0 ? `; ${unverified} without a verdict` : '';
  const steps: [number, string, string][] = [
    [found, 'found', `Finders: ${lenses.join(', ')}`],
    [
      verified,
      'left after verifying',
      `${uncertain} of them uncertain; ${rejected} rejected, ${deferred} deferred${unjudged}`,
    ],
    [merged, 'left after merging', 'Duplicates keep every source and lens'],
    fixes
      ? [
          fixes.unchanged + fixes.refined + fixes.unverifiable,
          'proposed fixes checked',
          `${fixes.unchanged} unchanged, ${fixes.refined} refined, ${fixes.unverifiable} unverifiable`,
        ]
      : [0, 'proposed fixes checked', 'None was held against the source'],
  ];
  return html`<ol class="steps">${steps.map(
    ([amount, title, detail]) => html`<li class="box"><b>${amount}</b> ${title}<p class="aside">${detail}</p></li>`,
  )}</ol>`;
}
