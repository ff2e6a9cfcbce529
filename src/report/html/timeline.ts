import type { Helper } from '../../model/event.ts';
import type { PanelReport, RoundReport, StageReport } from '../../model/report.ts';
import { describeParts, describeProposedFixes } from '../standing.ts';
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

function describeHelper({ role, agent, model, sameVendor }: Helper): string {
  const details = [model, sameVendor && 'same vendor as the reviewer'].filter(Boolean).join(', ');
  return `${role === 'fix' ? 'Fixed' : 'Verified'} by ${agent}${details && ` (${details})`}.`;
}

export function timeline(stages: readonly StageReport[], helpers: readonly Helper[]): Html {
  return html`<div class="box"><ol class="timeline">${stages.map(stageItem)}</ol>
${helpers.length > 0 && html`<p class="aside helpers">${helpers.map(describeHelper).join(' ')}</p>`}</div>`;
}

export function panelSteps(panel: PanelReport): Html {
  const { lenses, found, rejected, deferred, verified, uncertain, merged, fixes } = panel;
  const steps: [number | string, string, string][] = [
    [found, 'found', `Finders: ${lenses.join(', ')}`],
    [verified, 'left after verifying', `${uncertain} of them uncertain; ${rejected} rejected, ${deferred} deferred`],
    [merged, 'left after merging', 'Duplicates keep every source and lens'],
    [fixes ? fixes.unchanged + fixes.refined + fixes.unverifiable : '–', 'fixes checked', describeProposedFixes(panel)],
  ];
  return html`<ol class="steps">${steps.map(
    ([amount, title, detail]) => html`<li class="box"><b>${amount}</b> ${title}<p class="aside">${detail}</p></li>`,
  )}</ol>`;
}
