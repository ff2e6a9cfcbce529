import { groupBy } from '../../model/group-by.ts';
import { hasTestName, isTestPath } from '../../model/path-kinds.ts';
import { ALWAYS, type Block, type Call } from './outline.ts';
import type { Outlines } from './read.ts';

/** A test, with what its helpers and the suites around it add. */
export interface TestCase {
  path: string;
  /** Undefined for a file that asserts without naming any test. */
  title: string | undefined;
  /** The titles of the suites around it. */
  suite: string;
  code: string;
  assertions: string[];
  skips: string[];
  isPlanned: boolean;
  /** Its file is one that test runners pick up unasked. */
  isCollected: boolean;
  /** The functions that it calls and that none of the files at hand declares. */
  unknownCalls: string[];
}

export function isScript({ title }: TestCase): boolean {
  return title === undefined;
}

type Helpers = Map<string, Block[]>;

const MOST_HELPER_CALLS = 500;
const DEEPEST_SUITE = 50;

/** The tests in `outlines`. `library` holds further files in which their helpers may be declared. */
export function testCasesOf(outlines: Outlines, library: Outlines = new Map()): TestCase[] {
  const shared = helpersOf([...outlines.values(), ...library.values()].flat());
  return [...outlines].flatMap(([path, blocks]) => {
    const tests = blocks.filter(({ kind }) => kind === 'test');
    if (tests.length === 0) return isTestPath(path) ? scriptOf(path, blocks) : [];
    const local = helpersOf(blocks);
    // Cargo finds a test by its attribute, whatever the file is called.
    const isCollected = hasTestName(path) || path.endsWith('.rs');
    return tests.map((test): TestCase => {
      const suites = suitesAround(test);
      const own = followCalls(test, (name) => local.get(name) ?? shared.get(name));
      return {
        ...own,
        path,
        title: test.title,
        suite: suites.map(({ title }) => title).join('\n'),
        code: test.code,
        skips: [...own.skips, ...suites.flatMap(({ skips }) => skips)],
        isPlanned: test.isPlanned,
        isCollected,
      };
    });
  });
}

function helpersOf(blocks: readonly Block[]): Helpers {
  return groupBy(
    blocks.filter(({ kind }) => kind === 'helper'),
    ({ title }) => title,
  );
}

function suitesAround(test: Block): Block[] {
  const suites: Block[] = [];
  for (let block = test.parent; block && suites.length < DEEPEST_SUITE; block = block.parent) suites.push(block);
  return suites;
}

/** A file with no named tests is one test. */
function scriptOf(path: string, blocks: readonly Block[]): TestCase[] {
  const declared = helpersOf(blocks);
  const calls = blocks.flatMap((block) => block.calls).filter(({ name }) => !declared.has(name));
  const assertions = [...blocks.flatMap((block) => block.assertions), ...presumedAssertions(calls)];
  const [{ code = '', skips = [] } = {}] = blocks;
  if (assertions.length === 0) return [];
  const isCollected = hasTestName(path);
  return [
    { path, title: undefined, suite: '', code, assertions, skips, isPlanned: false, isCollected, unknownCalls: [] },
  ];
}

function followCalls(
  test: Block,
  lookUp: (name: string) => Block[] | undefined,
): Pick<TestCase, 'assertions' | 'skips' | 'unknownCalls'> {
  const unknown: Call[] = [];
  const visits = [{ block: test, callers: [test], condition: ALWAYS }];
  for (const { block, callers, condition } of visits) {
    for (const call of block.calls) {
      const candidates = lookUp(call.name)?.filter((helper) => !callers.includes(helper));
      const helper = candidates?.find(({ parent }) => parent === test.parent) ?? candidates?.[0];
      if (!candidates) unknown.push(call);
      else if (helper && visits.length < MOST_HELPER_CALLS)
        visits.push({
          block: helper,
          callers: [...callers, helper],
          condition: condition || (call.condition ?? ALWAYS),
        });
    }
  }
  return {
    assertions: [...visits.flatMap(({ block }) => block.assertions), ...presumedAssertions(unknown)],
    skips: visits.flatMap(({ block, condition }) => block.skips.map((skip) => skip || condition)),
    unknownCalls: unknown.map(({ name }) => name),
  };
}

function presumedAssertions(calls: readonly Call[]): string[] {
  return calls.flatMap(({ assertion }) => assertion ?? []);
}
