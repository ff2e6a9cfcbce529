import { groupBy } from '../model/group-by.ts';
import { isScript, type TestCase } from '../syntax/tests/cases.ts';
import { withoutLayout } from '../syntax/tests/outline.ts';

const LEAST_BODY_LIKENESS = 0.5;
const LEAST_TITLE_LIKENESS = 0.75;
const MOST_COMPARISONS = 250_000;
// Words that nearly every test has say nothing about which test it is.
const COMMON_WORD =
  /^(assert\w*|expect|to[A-Z]\w*|test|it|t|T|testing|def|func|fn|function|void|public|const|let|var|async|await|self|new|if|is|Test)$/;

// From the surest sign that two tests are the same one to the least sure.
const IDENTITIES: ((test: TestCase) => unknown[])[] = [
  ({ path, suite, title, code }) => [path, suite, title, code],
  ({ path, suite, title }) => [path, suite, title],
  ({ title, code }) => [title, withoutLayout(code)],
  (test) => [withoutLayout(bodyOf(test))],
  ({ path, title }) => [title ?? path],
];

/** Finds what became of each earlier test, through renames and moves. Deleted tests are left out. */
export function pairTests(earlier: readonly TestCase[], later: readonly TestCase[]): Map<TestCase, TestCase> {
  const pairs = new Map<TestCase, TestCase>();
  const free = new Set(later);
  const unpaired = (): TestCase[] => earlier.filter((test) => !pairs.has(test));
  for (const identify of IDENTITIES) {
    const keyOf = (test: TestCase): string => JSON.stringify([isScript(test), identify(test)]);
    const candidates = groupBy([...free].reverse(), keyOf);
    for (const test of unpaired()) {
      const twin = candidates.get(keyOf(test))?.pop();
      if (twin && free.delete(twin)) pairs.set(test, twin);
    }
  }
  for (const [test, twin] of alikePairs(unpaired(), [...free]))
    if (!pairs.has(test) && free.delete(twin)) pairs.set(test, twin);
  return pairs;
}

/** The pairs that share most of the words of their bodies or titles, likest first. */
function alikePairs(earlier: readonly TestCase[], later: readonly TestCase[]): [TestCase, TestCase][] {
  if (earlier.length * later.length > MOST_COMPARISONS) return [];
  const candidates = later.map((twin) => ({ twin, words: wordsOf(twin) }));
  return earlier
    .flatMap((test) => {
      const own = wordsOf(test);
      return candidates.flatMap(({ twin, words }) => {
        const [body, title] = [likeness(own.body, words.body), likeness(own.title, words.title)];
        const isAlike = body >= LEAST_BODY_LIKENESS || title >= LEAST_TITLE_LIKENESS;
        return isAlike && isScript(test) === isScript(twin) ? { test, twin, score: body + title } : [];
      });
    })
    .sort((first, second) => second.score - first.score)
    .map(({ test, twin }) => [test, twin]);
}

function likeness(first: ReadonlySet<string>, second: ReadonlySet<string>): number {
  return (2 * [...first].filter((word) => second.has(word)).length) / (first.size + second.size || 1);
}

function bodyOf({ code, title }: TestCase): string {
  return title ? code.replace(title, '') : code;
}

function wordsOf(test: TestCase): Record<'body' | 'title', Set<string>> {
  const telling = (words: string[] | null): Set<string> => new Set(words?.filter((word) => !COMMON_WORD.test(word)));
  return {
    body: telling(bodyOf(test).match(/[\p{L}\d_]+/gu)),
    title: telling((test.title ?? '').match(/\p{Lu}?[\p{Ll}\d]+|\p{L}+/gu)),
  };
}
