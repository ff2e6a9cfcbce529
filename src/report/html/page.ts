import { createHash } from 'node:crypto';
import { isCut } from '../../model/change.ts';
import type { Excerpts } from '../../model/excerpt.ts';
import type { Verdict } from '../../model/outcome.ts';
import type { FindingReport, Report } from '../../model/report.ts';
import { SEVERITIES } from '../../model/severities.ts';
import { abbreviate, shortCommit } from '../../model/short-ids.ts';
import { count, listSome } from '../../model/text.ts';
import { describeSteps } from '../build/words.ts';
import { describeSizes } from '../sizes.ts';
import { describeStanding, openFindings } from '../standing.ts';
import { problemsOf } from '../verdict-words.ts';
import { findingCard, followUpCard, SEVERITY_TONES } from './findings.ts';
import { badge, type Content, folded, Html, html, outputBlock, patchBlock, prose, type Tone } from './markup.ts';
import { STYLE } from './style.ts';
import { panelSteps, timeline } from './timeline.ts';

const VERDICT_TONES: Record<Verdict, Tone> = {
  pass: 'good',
  empty: 'quiet',
  findings: 'warn',
  paused: 'warn',
  error: 'bad',
  incomplete: 'bad',
  mutated: 'bad',
};

const LONGEST_UNFOLDED = 20;

interface Section {
  title: string;
  /** How many things it lists. */
  amount?: number;
  content: Content;
}

/** One page that needs no script and no network, and whose policy allows neither. */
export function renderHtml(report: Report, excerpts: Excerpts): string {
  const styleHash = createHash('sha256').update(STYLE).digest('base64');
  const policy = new Html(`default-src 'none'; style-src 'sha256-${styleHash}'; base-uri 'none'; form-action 'none'`);
  const sections = sectionsOf(report, excerpts).filter(({ amount, content }) => amount !== 0 && content);
  const anchor = (title: string): string => title.toLowerCase().replaceAll(' ', '-');
  const titled = ({ title, amount }: Section): Html =>
    html`${title}${amount !== undefined && html` <span class="amount">${amount}</span>`}`;
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>lapping: ${report.verdict}</title>
<style>${new Html(STYLE)}</style>
</head>
<body>
${verdictBanner(report)}
${sections.length > 1 && html`<nav aria-label="Sections">${sections.map((section) => html`<a href="#${anchor(section.title)}">${titled(section)}</a> `)}</nav>`}
<main>
${sections.map((section) => html`<section id="${anchor(section.title)}"><h2>${titled(section)}</h2>\n${section.content}</section>\n`)}</main>
${report.run && html`<footer>Run <code>${report.run}</code> · ${count(report.calls, 'model call')}</footer>`}
</body>
</html>
`.source;
}

function verdictBanner(report: Report): Html {
  const { verdict, contract, stopped, summary, failOn } = report;
  const problems = problemsOf(report).map(
    ({ message, suggestion }) => html`<li><strong>${prose(message)}</strong> ${prose(suggestion)}</li>`,
  );
  const open = openFindings(report);
  // A row of noughts would read as clean, so only what there is gets a tile.
  const tiles = SEVERITIES.flatMap((severity) => {
    const amount = open.filter((finding) => finding.severity === severity).length;
    return amount > 0 ? html`<li class="${SEVERITY_TONES[severity]}"><b>${amount}</b> ${severity} open</li>` : [];
  });
  if (summary.filesReviewed > 0)
    tiles.push(
      html`<li class="quiet"><b>${summary.filesReviewed}</b> ${summary.filesReviewed === 1 ? 'file' : 'files'} reviewed</li>`,
    );
  return html`<header class="verdict ${VERDICT_TONES[verdict]}">
<div class="lead"><div><h1><span>lapping${failOn && ' review'}</span> ${verdict}</h1>
<p>${prose(describeStanding(report))}</p>
${contract && html`<p class="aside goal">Goal: ${prose(contract.goal)}</p>`}</div>
${tiles.length > 0 && html`<ul class="tiles">${tiles}</ul>`}</div>
${problems.length > 0 && html`<ul class="problems">${problems}</ul>`}
${stopped?.detail && outputBlock(stopped.detail)}</header>`;
}

function rows(items: readonly Content[], noun: string): Html {
  const list = html`<ul class="rows">${items.map((item) => html`<li>${item}</li>\n`)}</ul>`;
  return html`<div class="box">${items.length > LONGEST_UNFOLDED ? folded(count(items.length, noun), list) : list}</div>`;
}

function headed(heading: string, lines: readonly string[]): Html {
  return html`<strong>${prose(heading)}</strong>${lines.map((line) => html`<br>${prose(line)}`)}`;
}

function findingSections({ findings, questions, followUps, size }: Report, excerpts: Excerpts): Section[] {
  const ownFollowUp = ({ id, claim }: FindingReport): Report['followUps'][number] | undefined =>
    followUps.find((followUp) => followUp.id === id && followUp.claim === claim);
  const card = (finding: FindingReport): Html =>
    findingCard(finding, {
      excerpt: excerpts.get(finding.id),
      question: questions.find(({ id }) => id === finding.id),
      followUp: ownFollowUp(finding),
    });
  const isHeldBack = (finding: FindingReport): boolean =>
    size?.heldBack.ids.includes(finding.id) === true || (ownFollowUp(finding)?.kind ?? 'deferred') !== 'deferred';
  // An open one stays among the open, since it stands in the way whatever became of its fix.
  const titleOf = (finding: FindingReport): string =>
    finding.outcome !== 'open' && isHeldBack(finding) ? 'held back' : finding.outcome;
  const sections = ['Open', 'Held back', 'Fixed', 'Deferred', 'Rejected'].map((title): Section => {
    const cards = findings.filter((finding) => titleOf(finding) === title.toLowerCase()).map(card);
    const isFolded = title === 'Rejected' || (title === 'Deferred' && cards.length > LONGEST_UNFOLDED);
    return { title, amount: cards.length, content: isFolded ? folded(count(cards.length, 'finding'), cards) : cards };
  });
  const own = new Set(findings.map(ownFollowUp));
  const earlier = followUps.filter((followUp) => !own.has(followUp));
  return [...sections, { title: 'Put off earlier', amount: earlier.length, content: earlier.map(followUpCard) }];
}

function changeFacts(report: Report): Content {
  const { mode, coverage, base, contract, commits, trailers } = report;
  const facts: [string, readonly string[]][] = [
    ['Covers', coverage ? [`${coverage}${mode ? ` (${mode})` : ''}`] : []],
    ['Base', base ? [`\`${abbreviate(base)}\``] : []],
    ['In scope', contract?.inScope ?? []],
    ['Non-goals', contract?.nonGoals ?? []],
    ['Done when', contract?.doneWhen ?? []],
    ...describeSizes(report).map((line): [string, string[]] => [
      line.split(': ', 1)[0] ?? '',
      [line.replace(/^.*?: /, '')],
    ]),
    ['Commits', commits.map((commit) => `\`${abbreviate(commit)}\``)],
    ['Trailers', trailers],
  ];
  const filled = facts.filter(([, texts]) => texts.length > 0);
  const entries = filled.map(
    ([label, texts]) => html`<dt>${label}</dt>${texts.map((text) => html`<dd>${prose(text)}</dd>`)}`,
  );
  return filled.length > 0 && html`<dl class="box facts">${entries}</dl>`;
}

function sectionsOf(report: Report, excerpts: Excerpts): Section[] {
  const { stages, panel, skippedFiles, checks, unreviewed, notes } = report;
  const skipped = skippedFiles
    .toSorted((first, second) => Number(isCut(second)) - Number(isCut(first)))
    .map((file) => html`${badge(isCut(file) ? 'bad' : 'quiet', file.reason)} <code class="place">${file.path}</code>`);
  const checked = checks.map(
    ({ run, status, wasRedBefore, output }) =>
      html`${badge(status === 'green' ? 'good' : 'bad', status)} <code class="place">${run}</code>
${status === 'red' && wasRedBefore && html`<span class="aside">as it was before any fix</span>`}${output && outputBlock(output)}`,
  );
  const hooked = unreviewed.map(
    ({ commit, paths, patch }) =>
      html`<code>${shortCommit(commit)}</code>: a hook changed ${listSome(paths)}${patchBlock(patch)}`,
  );
  const steps = (report.build ? describeSteps(report.build) : []).map(({ heading, lines }) => headed(heading, lines));
  const asked = report.questions.flatMap(({ id, text, summary }) => (summary ? headed(`${id}: ${text}`, summary) : []));
  return [
    { title: 'Questions', amount: asked.length, content: rows(asked, 'question') },
    { title: 'Build', amount: steps.length, content: rows(steps, 'step') },
    { title: 'Rounds', content: stages.length > 0 && !report.build && timeline(report) },
    { title: 'Panel', content: panel && panelSteps(panel) },
    ...findingSections(report, excerpts),
    { title: 'Skipped files', amount: skipped.length, content: rows(skipped, 'file') },
    { title: 'Checks', amount: checked.length, content: rows(checked, 'check') },
    { title: 'Committed unreviewed', amount: hooked.length, content: rows(hooked, 'commit') },
    { title: 'Notes', amount: notes.length, content: rows(notes.map(prose), 'note') },
    { title: 'Change', content: changeFacts(report) },
  ];
}
