import type { Breach } from '../model/breach.ts';
import { groupBy } from '../model/group-by.ts';
import { isTestPath } from '../model/path-kinds.ts';
import type { FixVersions, SourceTree } from '../model/source-tree.ts';
import { count, listSome, shorten, unique } from '../model/text.ts';
import { type TestCase, testCasesOf } from '../syntax/tests/cases.ts';
import { ALWAYS, type Exclusion } from '../syntax/tests/outline.ts';
import { mayHoldTests, type Outlines, readOutlines } from '../syntax/tests/read.ts';
import { pairTests } from './pair-tests.ts';
import { findLosses, type Loss } from './test-losses.ts';

const NAMED_TESTS = 3;
const MOST_FILES_SEARCHED = 2000;
const MOST_HELPER_FILES = 20;

/** The tests that a fix skips, and those of the base that it deletes or strips of assertions. */
export async function judgeTests(versions: FixVersions): Promise<Breach[]> {
  const paths = versions.paths.filter(mayHoldTests);
  if (paths.length === 0) return [];
  const [old, now] = [await outline(versions.before, paths), await outline(versions.after, paths)];
  const [before, after] = [testCasesOf(old), testCasesOf(now)];

  let losses = findLosses(before, after);
  if (losses.length > 0) {
    const library = await findHelperFiles(versions, losses);
    if (library.size > 0) losses = findLosses(testCasesOf(old, library), testCasesOf(now, library));
    losses = await keepInherited(versions, paths, losses, before);
  }
  return [
    ...judgeFocus(old, now),
    ...judgeExclusions(old, now),
    ...judgeSkips(before, after),
    ...describeLosses(losses, versions.after),
  ];
}

async function outline(tree: SourceTree, paths: readonly string[]): Promise<Outlines> {
  return readOutlines(await tree.read(paths));
}

/** The untouched test files that may declare a helper which a weakened test has begun to call. */
async function findHelperFiles({ after, paths }: FixVersions, losses: readonly Loss[]): Promise<Outlines> {
  const names = unique(
    losses.flatMap(({ test, successor }) => {
      const known = new Set(test.unknownCalls);
      return successor?.unknownCalls.filter((name) => !known.has(name)) ?? [];
    }),
  );
  if (names.length === 0) return new Map();
  const others = [...after.paths].filter((path) => isTestPath(path) && mayHoldTests(path) && !paths.includes(path));
  const texts = await after.read(others.slice(0, MOST_FILES_SEARCHED));
  const declares = (text: string, name: string): boolean =>
    ['function', 'const', 'def', 'func', 'fn', 'void', ')'].some((keyword) => text.includes(`${keyword} ${name}`));
  const found = [...texts].filter(([, text]) => names.some((name) => declares(text, name)));
  return readOutlines(new Map(found.slice(0, MOST_HELPER_FILES)));
}

/** Leaves out the tests that the user's change or an earlier fix added, which a fix may rewrite. */
async function keepInherited(
  { base, before }: FixVersions,
  paths: readonly string[],
  losses: readonly Loss[],
  current: readonly TestCase[],
): Promise<Loss[]> {
  // The user's change may have renamed the file that a test is in.
  const isAnyNew = losses.some(({ test }) => !base.paths.has(test.path));
  const vanished = isAnyNew ? [...base.paths].filter((path) => !before.paths.has(path) && mayHoldTests(path)) : [];
  const original = testCasesOf(await outline(base, unique([...paths, ...vanished])));
  const keyOf = ({ path, suite, title }: TestCase): string => JSON.stringify([path, suite, title]);
  const inherited = new Set([...pairTests(original, current).values()].map(keyOf));
  return losses.filter(({ test }) => inherited.has(keyOf(test)));
}

function judgeFocus(before: Outlines, after: Outlines): Breach[] {
  const focused = (outlines: Outlines): { path: string; title: string }[] =>
    [...outlines].flatMap(([path, blocks]) =>
      blocks.flatMap(({ title, isFocused }) => (isFocused ? { path, title } : [])),
    );
  const known = new Set(focused(before).map(({ title }) => title));
  return focused(after)
    .filter(({ title }) => !known.has(title))
    .map(({ path, title }) => breach(path, `skips the other tests by running only ${quote(title)} in ${path}`));
}

function judgeExclusions(before: Outlines, after: Outlines): Breach[] {
  const keyOf = ({ list, entry, condition }: Exclusion): string => JSON.stringify([list, entry, condition]);
  return [...after].flatMap(([path, blocks]) => {
    const known = new Set(before.get(path)?.flatMap(({ exclusions }) => exclusions.map(keyOf)));
    const added = blocks
      .flatMap(({ exclusions }) => exclusions)
      .filter((each) => !known.has(keyOf(each)) && !known.has(keyOf({ ...each, condition: ALWAYS })));
    return [...groupBy(added, ({ list }) => list)].map(([list, exclusions]) => {
      const entries = unique(exclusions.map(({ entry }) => shorten(entry, 80)));
      return breach(path, `skips tests by adding ${listSome(entries, NAMED_TESTS)} to ${list} in ${path}`);
    });
  });
}

function judgeSkips(before: readonly TestCase[], after: readonly TestCase[]): Breach[] {
  const predecessors = new Map([...pairTests(before, after)].map(([test, successor]) => [successor, test]));
  const skipped = after.filter((test) => {
    const known = predecessors.get(test)?.skips;
    // A new test may be limited to the platforms where it can run.
    if (!known) return test.skips.includes(ALWAYS) && !test.isPlanned;
    return !known.includes(ALWAYS) && test.skips.some((condition) => !known.includes(condition));
  });
  return [...groupBy(skipped, ({ path }) => path)].map(([path, tests]) => breach(path, `skips ${name(tests, path)}`));
}

function describeLosses(losses: readonly Loss[], after: SourceTree): Breach[] {
  const deleted = losses.flatMap(({ test, successor }) => (successor ? [] : test));
  const deletions = [...groupBy(deleted, ({ path }) => path)].map(([path, tests]) => {
    if (after.paths.has(path) && tests[0]?.title === undefined)
      return breach(path, `removes every assertion from ${path}`);
    return breach(path, `deletes ${name(tests, path)}`);
  });
  const weakenings = losses.flatMap(({ test, successor, removed }) => {
    if (!successor) return [];
    const share = `${removed} of ${count(test.assertions.length, 'assertion')}`;
    return breach(successor.path, `removes ${share} from ${name([test], successor.path)}`);
  });
  return [...deletions, ...weakenings];
}

function name(tests: readonly TestCase[], path: string): string {
  const titles = tests.flatMap(({ title }) => (title === undefined ? [] : quote(title)));
  if (titles.length === 0) return `the test file ${path}`;
  return `the ${titles.length === 1 ? 'test' : 'tests'} ${listSome(titles, NAMED_TESTS)} in ${path}`;
}

function quote(title: string): string {
  return `"${shorten(title, 80)}"`;
}

function breach(path: string, reason: string): Breach {
  return { rule: 'test', path, reason };
}
