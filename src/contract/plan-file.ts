import type { PlanStep } from '../model/build-plan.ts';
import { decodeUserText } from '../model/encoding.ts';
import { LappingError } from '../model/error.ts';
import { plainLine, plainText, thousands, withoutBom } from '../model/text.ts';
import { type Entry, isRule, type Outline, readOutline } from './plan-outline.ts';
import { chooseSteps, listBoxes } from './plan-steps.ts';
import { markDone } from './plan-tick.ts';
import { boxedTitle } from './plan-title.ts';

export interface ListedStep extends PlanStep {
  isDone: boolean;
}

const MAX_STEPS = 500;
const GROUP_LABEL = /^\*\*[^*]+\*\*:?$/;

export function parsePlan(text: string, file: string): ListedStep[] {
  const outline = readOutline(withoutBom(text));
  const steps = chooseSteps(outline.entries);
  if (steps.length === 0) {
    throw new LappingError(
      `The plan ${file} has no steps.`,
      'List them under a heading "## Steps", one a line, as "- [ ] Add the parser". Sections such as Goal and Notes give none.',
    );
  }
  if (steps.length > MAX_STEPS) {
    throw new LappingError(
      `The plan ${file} has ${thousands(steps.length)} steps, more than the limit of ${MAX_STEPS}.`,
      'Check that it is your plan, and split it into several files if it is.',
    );
  }
  const landmarks = new Set(steps.flatMap(lineage));
  return steps.map((step, index) => ({
    number: index + 1,
    title: step.title,
    details: detailsOf(step, outline, landmarks),
    twins: steps.slice(0, index).filter(({ title }) => title === step.title).length,
    isDone: isDone(step),
  }));
}

/** The titles of the open boxes that are no step, nor part of one. */
export function findPassedOverBoxes(text: string): string[] {
  const { entries } = readOutline(withoutBom(text));
  const steps = new Set(chooseSteps(entries));
  return listBoxes(entries).flatMap((box) =>
    isDone(box) || lineage(box).some((entry) => steps.has(entry)) ? [] : box.title,
  );
}

/** The content with that step marked as done and no other byte changed, or undefined when the step is gone. */
export function tickStep(content: Buffer, step: Pick<PlanStep, 'title' | 'twins'>): Buffer | undefined {
  const text = decodeUserText(content);
  const entry = chooseSteps(readOutline(text).entries).filter(({ title }) => title === step.title)[step.twins];
  if (!entry) return undefined;
  return isDone(entry) ? content : markDone(content, text, entry);
}

/** The goal is quoted and the details are indented, so that nothing in them can be taken for a step. */
export function renderPlan(goal: string | undefined, steps: { title: string; details: string }[]): string {
  const quoted = prefixLines('> ', goal ?? '');
  const items = steps.map(({ title, details }, index) =>
    [`- ${boxedTitle(plainLine(title) || `Step ${index + 1}`)}`, prefixLines('  ', details)]
      .filter(Boolean)
      .join('\n\n'),
  );
  return `${['# Plan', ...(quoted ? ['## Goal', quoted] : []), '## Steps', ...items].join('\n\n')}\n`;
}

function prefixLines(prefix: string, text: string): string {
  return plainText(text)
    .trim()
    .replace(/^(?=.)/gm, prefix);
}

/** The entry and all that it is under. */
function lineage(entry: Entry): Entry[] {
  const found: Entry[] = [];
  for (let each: Entry | undefined = entry; each; each = each.parent) found.push(each);
  return found;
}

function descendants(entry: Entry): Entry[] {
  return entry.children.flatMap((child) => [child, ...descendants(child)]);
}

/** An open box outranks other marks, since doing a step twice is noticed and skipping one is not. */
function isDone(step: Entry): boolean {
  // `[-]` is how task lists mark what was cancelled.
  if (step.box) return step.box.isTicked || step.isStruck || step.box.inside === '-';
  const boxes = descendants(step).filter((entry) => entry.box);
  const isMarked = (entry: Entry): boolean =>
    // A mark on the plan's title speaks of the document.
    (entry.isMarkedDone || entry.isStruck) && (entry === step || entry.rank > 1 || entry.numbering !== undefined);
  return lineage(step).some(isMarked) || (boxes.length > 0 && boxes.every(isDone));
}

/** An item also gets the paragraphs and remarks that follow it, up to a heading or whatever leads to another step. */
function detailsOf(step: Entry, { lines, entries }: Outline, landmarks: ReadonlySet<Entry>): string {
  const own = new Set([step]);
  let end: number | undefined;
  for (let index = entries.indexOf(step) + 1; end === undefined && index < entries.length; index++) {
    const entry = entries[index] as Entry;
    const isRemark = step.kind === 'item' && entry.parent === step.parent && entry.kind !== 'heading';
    if (!landmarks.has(entry) && (isRemark || (entry.parent && own.has(entry.parent)))) own.add(entry);
    else end = entry.line;
  }
  const body = lines.slice(step.bodyLine, end).filter((line) => line !== undefined);
  const isDivider = (line: string): boolean => /^\S/.test(line) && (isRule(line) || GROUP_LABEL.test(line.trimEnd()));
  const kept = body.slice(0, body.findLastIndex((line) => line.trim() !== '' && !isDivider(line)) + 1);
  const indent = kept.find((line) => line.trim())?.search(/\S/) ?? 0;
  return kept
    .map((line) => line.slice(Math.min(indent, line.length - line.trimStart().length)))
    .join('\n')
    .trim();
}
