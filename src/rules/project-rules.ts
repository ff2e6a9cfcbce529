import { createContext, Script } from 'node:vm';
import { SETTINGS_FILE } from '../model/path-kinds.ts';
import { matchPaths, type PathMatcher } from '../model/paths.ts';
import { compilePattern, type ProjectRule, type RuleSet } from '../model/rule.ts';
import { NOTHING, type Reading, type Rule, type Spot } from './built-in/rule.ts';
import type { ChangedFile } from './changed-file.ts';

/** A rule may take this long over a whole run, beyond what it earns by the text that it reads. */
const GRACE_MS = 2000;
/** Once slow rules have wasted this much between them, the others get only the least grace. */
const SHARED_GRACE_MS = 6000;
const LEAST_GRACE_MS = 100;
const EARNED_MS_PER_FILE = 2;
const EARNED_MS_PER_CHARACTER = 0.002;

const TOO_SLOW = 'its pattern is too slow and was stopped';

const prepared = new WeakMap<RuleSet, [string, Rule][]>();
let sandbox: { script: Script; context: { work?: () => void } } | undefined;

/** Why the work was not finished, if it was not. Only a script's time-out can interrupt a regular expression. */
function runWithin(milliseconds: number, work: () => void): string | undefined {
  sandbox ??= { script: new Script('work()'), context: createContext({}) };
  sandbox.context.work = work;
  try {
    sandbox.script.runInContext(sandbox.context, { timeout: Math.ceil(milliseconds) });
    return undefined;
  } catch (error) {
    const isSlow = (error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
    return isSlow ? TOO_SLOW : 'its pattern could not be run';
  } finally {
    sandbox.context.work = undefined;
  }
}

function coverageOf(files: readonly string[] | undefined): PathMatcher {
  // The settings spell each pattern out, so they would match it.
  if (!files) return (path) => path !== SETTINGS_FILE;
  const [isIn, isOut] = [
    files.filter((glob) => !glob.startsWith('!')),
    files.flatMap((glob) => (glob.startsWith('!') ? glob.slice(1) : [])),
  ].map((globs) => matchPaths(globs, { anywhere: true })) as [PathMatcher, PathMatcher];
  return (path) => path !== SETTINGS_FILE && isIn(path) && !isOut(path);
}

function prepare({ pattern: source, files, ...wording }: ProjectRule, shared: { wastedMs: number }): Rule {
  let covers: PathMatcher | undefined;
  let pattern: RegExp | undefined;
  let wastedMs = 0;
  const failures: { files?: string; pattern?: string } = {};

  function attempt(part: keyof typeof failures, characters: number, work: () => void): void {
    const graceMs = Math.min(GRACE_MS - wastedMs, SHARED_GRACE_MS - shared.wastedMs);
    if (wastedMs > GRACE_MS && part === 'pattern') failures.pattern ??= TOO_SLOW;
    if (failures[part]) return;
    const earnedMs = EARNED_MS_PER_FILE + characters * EARNED_MS_PER_CHARACTER;
    // Only the work is timed: on a busy machine, starting the time-out's thread can take longer.
    let spentMs = earnedMs + Math.max(LEAST_GRACE_MS, graceMs);
    let isDone = false;
    const failure = runWithin(spentMs, () => {
      const start = performance.now();
      work();
      [spentMs, isDone] = [performance.now() - start, true];
    });
    if (!isDone) failures[part] = failure;
    const before = wastedMs;
    wastedMs = Math.max(0, wastedMs + spentMs - earnedMs);
    shared.wastedMs += wastedMs - before;
    if (part === 'files' && wastedMs > 2 * GRACE_MS) failures.files ??= TOO_SLOW;
  }

  async function read(file: ChangedFile): Promise<Reading> {
    let isCovered = true;
    // A glob becomes a regular expression, which can be as slow as any.
    attempt('files', 0, () => {
      covers ??= coverageOf(files);
      isCovered = covers(file.path);
    });
    if (failures.files) return { spots: [], gap: failures.files };
    if (!isCovered) return NOTHING;
    const spots: Spot[] = [];
    const characters = file.added.reduce((sum, line) => sum + file.startOf(line + 1) - file.startOf(line), 0);
    attempt('pattern', characters, () => {
      pattern ??= compilePattern(source);
      for (const line of file.added) if (pattern.test(file.line(line))) spots.push({ line });
    });
    return { spots, gap: failures.pattern };
  }
  return { ...wording, read };
}

/** A project's rules by id. Their time is counted for as long as the same `rules` object is used. */
export function projectRules(rules: RuleSet): [string, Rule][] {
  const shared = { wastedMs: 0 };
  const known = prepared.get(rules) ?? rules.project.map((rule): [string, Rule] => [rule.id, prepare(rule, shared)]);
  prepared.set(rules, known);
  return known;
}
