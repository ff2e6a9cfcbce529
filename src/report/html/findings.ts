import type { Excerpt } from '../../model/excerpt.ts';
import type { Severity } from '../../model/finding.ts';
import type { FindingReport, FollowUp, QuestionReport } from '../../model/report.ts';
import { describePatch, factsOf, marksOf, placeOf } from '../finding-words.ts';
import { badge, type Content, folded, type Html, html, outputBlock, patchBlock, prose, type Tone } from './markup.ts';

export const SEVERITY_TONES: Record<Severity, Tone> = { critical: 'bad', major: 'warn', minor: 'info', nit: 'quiet' };

const LONGEST_OPEN_PATCH = 30;

function codeOf(excerpt: Excerpt | undefined): Html {
  if (!excerpt)
    return html`<p class="code absent">The code is not shown: it is private, too large, or not to be found.</p>`;
  const lines = excerpt.map(
    ({ number, text, isMarked }) =>
      html`<span class="line${isMarked && ' marked'}"><span class="number">${number}</span><span>${
        text ?? html`<em>withheld: this line may hold a secret</em>`
      }\n</span></span>`,
  );
  return html`<pre class="code"><code>${lines}</code></pre>`;
}

function foldedPatch(title: string, patch: string): Html {
  return folded(title, patchBlock(patch), { isOpen: patch.split('\n').length <= LONGEST_OPEN_PATCH });
}

function factList(facts: readonly { label: string; text: string }[]): Html {
  return html`<dl>${facts.map(({ label, text }) => html`<dt>${label}</dt><dd>${prose(text)}</dd>`)}</dl>`;
}

function questionOf({ id, recommended, why, choices }: QuestionReport): Html {
  return html`<div class="question"><strong>Waits for your decision:</strong> ${choices.join(', ')}.
Recommended: <strong>${recommended}</strong> (${prose(why)}). <code>lapping resume --decide ${id}=${recommended}</code></div>`;
}

export interface Attachments {
  excerpt?: Excerpt;
  question?: QuestionReport;
  followUp?: FollowUp;
}

export function findingCard(finding: FindingReport, { excerpt, question, followUp }: Attachments): Html {
  const {
    id,
    severity,
    rule,
    category,
    claim,
    outcome,
    patch,
    patchFile,
    parkedPatch,
    breaches = [],
    failedCheck,
  } = finding;
  const heldPatch = question?.patch ?? followUp?.patch;
  const file = patchFile ?? parkedPatch;
  const marks = [...marksOf(finding), ...(followUp?.kind === 'stopgap' ? ['stopgap'] : [])];
  const facts = [
    ...factsOf(finding),
    ...breaches.map(({ rule: gateRule, reason }) => ({ label: `Gate: ${gateRule}`, text: `the fix ${reason}` })),
    ...(file ? [{ label: 'Patch file', text: `\`${file}\`` }] : []),
  ];
  const below: Content[] = [
    question && questionOf(question),
    patch && foldedPatch(describePatch(finding), patch),
    heldPatch && foldedPatch('The fix that was held back', heldPatch),
    failedCheck?.output && folded('What the check printed', outputBlock(failedCheck.output)),
  ];
  return html`<article class="finding ${SEVERITY_TONES[severity]}" id="finding-${id}">
<header><a class="id" href="#finding-${id}">${id}</a> ${badge(SEVERITY_TONES[severity], severity)} <code class="place">${placeOf(finding)}</code>
<span class="marks">${[rule ?? category, ...marks].map((mark) => html`<span class="mark">${mark}</span> `)}${badge(outcome === 'fixed' ? 'good' : 'quiet', outcome)}</span></header>
<div class="sides"><div class="words"><h3>${prose(claim)}</h3>${factList(facts)}</div>${codeOf(excerpt)}</div>${below}</article>\n`;
}

/** What an earlier run put off. This run has only its words. */
export function followUpCard({ severity, file, line, claim, reason, fix, settledIn, patch }: FollowUp): Html {
  const facts = [
    { label: 'Reason', text: reason },
    ...(fix ? [{ label: 'Suggested fix', text: fix }] : []),
    ...(settledIn ? [{ label: 'Settled in', text: `run ${settledIn}` }] : []),
  ];
  return html`<article class="finding ${SEVERITY_TONES[severity]}">
<header>${badge(SEVERITY_TONES[severity], severity)} <code class="place">${file}:${line}</code></header>
<div class="words"><h3>${prose(claim)}</h3>${factList(facts)}</div>${patch && foldedPatch('The fix that was held back', patch)}</article>\n`;
}
