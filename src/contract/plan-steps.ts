import type { Entry } from './plan-outline.ts';
import { isAsideTitle, isNeverWork, isStepListTitle } from './plan-sections.ts';

type Test = (entry: Entry) => boolean;

const isItem: Test = (entry) => entry.kind === 'item';
const isHeading: Test = (entry) => entry.kind === 'heading';
const hasWord: Test = (entry) => entry.numbering === 'step' || entry.numbering === 'phase';
const isNamed: Test = (entry) => !isItem(entry) && (hasWord(entry) || entry.box !== undefined);
const isStepList: Test = (entry) => isHeading(entry) && !isNamed(entry) && isStepListTitle(entry.title);
const isNumberedHeading: Test = (entry) => isHeading(entry) && entry.numbering === 'bare' && !isStepList(entry);
const isNumberedItem: Test = (entry) => isItem(entry) && entry.numbering !== undefined;
const holdsBox: Test = (entry) => entry.box !== undefined || work(entry.children).some(holdsBox);

function isAside(entry: Entry): boolean {
  if (entry.box || hasWord(entry)) return false;
  if (isItem(entry) && (entry.numbering || entry.children.length === 0)) return false;
  return isAsideTitle(entry.title) && (isNeverWork(entry.title) || !entry.children.some(holdsBox));
}

function work(entries: readonly Entry[]): Entry[] {
  return entries.filter((entry) => entry.title !== '' && !isAside(entry));
}

function outermost(entries: readonly Entry[], isWanted: Test): Entry[] {
  return work(entries).flatMap((entry) => {
    if (isWanted(entry)) return [entry];
    return isItem(entry) ? [] : outermost(entry.children, isWanted);
  });
}

function firstFound(...searches: (() => Entry[])[]): Entry[] {
  for (const search of searches) {
    const found = search();
    if (found.length > 0) return found;
  }
  return [];
}

/** A plain bullet over boxes only groups them. A numbered item is a step, and so are the others in its list. */
function boxedItems(entries: readonly Entry[]): Entry[] {
  const siblings = work(entries);
  const hasNumberedBox = siblings.filter(isNumberedItem).some(holdsBox);
  return siblings.flatMap((entry) =>
    entry.box || (hasNumberedBox && isNumberedItem(entry)) ? [entry] : boxedItems(entry.children),
  );
}

/** A phase is a step itself unless it lists smaller ones. */
function stepsOfSection(section: Entry): Entry[] {
  if (section.box || section.numbering === 'step') return [section];
  return firstFound(
    () => namedSteps(section.children),
    () => work(section.children).filter(isNumberedHeading).flatMap(stepsOfSection),
    () => (section.numbering === 'phase' ? boxedItems(section.children) : []),
    () => [section],
  );
}

function namedSteps(entries: readonly Entry[]): Entry[] {
  const sections = outermost(entries, isNamed);
  const steps = sections.flatMap(stepsOfSection);
  if (!steps.some(isItem)) return steps;
  // Where phases only group boxes, so does a heading beside them that has no number.
  const named = new Set(sections);
  const holdsNamed: Test = (entry) => named.has(entry) || entry.children.some(holdsNamed);
  const besides = outermost(entries, (entry) => named.has(entry) || !holdsNamed(entry));
  return [...steps, ...boxedItems(besides.filter((entry) => !named.has(entry)))].sort((a, b) => a.line - b.line);
}

function numberedHeadings(entries: readonly Entry[]): Entry[] {
  const found = outermost(entries, (entry) => isStepList(entry) || isNumberedHeading(entry));
  const lists = found.filter(isStepList);
  // Beside "4. Tasks", the other numbered headings are chapters of a document.
  const areChapters = lists.some((list) => list.numbering !== undefined || holdsBox(list));
  return firstFound(
    () => lists.flatMap((list) => numberedHeadings(list.children)),
    () => (areChapters ? [] : found.filter(isNumberedHeading).flatMap(stepsOfSection)),
  );
}

function unmarkedSteps(entries: readonly Entry[]): Entry[] {
  const siblings = work(entries);
  const headings = siblings.filter((entry) => isHeading(entry) && !isStepList(entry));
  const numberedLists = headings.map((heading) => outermost(heading.children, isNumberedItem));
  return firstFound(
    () => siblings.filter(isStepList).flatMap((list) => unmarkedSteps(list.children)),
    () => siblings.filter(isNumberedItem),
    () => (numberedLists.every((list) => list.length > 0) ? numberedLists.flat() : []),
    () => (headings.length > 1 ? headings : headings.flatMap((heading) => unmarkedSteps(heading.children))),
    () => siblings.filter(isItem),
    () => headings,
  );
}

/** A list that is headed Steps or Tasks outranks boxes elsewhere. A numbered one outranks a single box after it. */
function listBesideBoxes(entries: readonly Entry[]): Entry[] {
  const boxes = boxedItems(entries);
  const lists = outermost(entries, isStepList).filter(({ title }) => /\b(steps|tasks|to.?dos?)\b/i.test(title));
  if (lists.some(holdsBox)) return [];
  const numbered = work(entries).filter(isNumberedItem);
  const isStray = boxes.length === 1 && numbered.every(({ line }) => line < (boxes[0]?.line ?? 0));
  const steps = firstFound(
    () => lists.flatMap((list) => unmarkedSteps(list.children)),
    () => (isStray && numbered.length > 1 ? numbered : []),
  );
  return steps.every(isItem) ? steps : [];
}

/** The first heading names the whole plan when all others are under it. */
function withoutTitle(roots: readonly Entry[]): readonly Entry[] {
  const [title, ...others] = roots.filter(isHeading);
  if (!title || others.length > 0 || (title.rank > 1 && isStepList(title))) return roots;
  const isTitle = title.children.some(isHeading)
    ? title.rank === 1 && title.numbering !== 'step'
    : !title.numbering && !title.box && !isAside(title);
  return isTitle ? roots.flatMap((root) => (root === title ? root.children : [root])) : roots;
}

function bodyOf(entries: readonly Entry[]): readonly Entry[] {
  return withoutTitle(entries.filter((entry) => !entry.parent));
}

/** Those that could be steps, whether or not they are chosen. */
export function listBoxes(entries: readonly Entry[]): Entry[] {
  return boxedItems(bodyOf(entries)).filter(({ box }) => box);
}

/** The entries that are steps, by the clearest sign that the plan gives. Whether one is done plays no part. */
export function chooseSteps(entries: readonly Entry[]): Entry[] {
  const body = bodyOf(entries);
  return firstFound(
    () => namedSteps(body),
    () => numberedHeadings(body),
    () => listBesideBoxes(body),
    () => boxedItems(body),
    () => unmarkedSteps(body),
  );
}
