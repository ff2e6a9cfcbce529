import { createContext, Script } from 'node:vm';
import { SETTINGS_FILE } from '../model/path-kinds.ts';
import { matchPaths, type PathMatcher } from '../model/paths.ts';
import { compilePattern, type ProjectRule, type RuleSet } from '../model/rule.ts';
import type { Reading, Rule } from './built-in/rule.ts';
import type { ChangedFile } from './changed-file.ts';

/** A pattern may take this long over a whole run, beyond what it earns by the text that it reads. */
const GRACE_MS = 2000;
/** Once slow patterns have wasted this much between them, the others get little grace. */
const SHARED_GRACE_MS = 6000;
const LEAST_GRACE_MS = 100;
const EARNED_MS_PER_FILE = 1;
const EARNED_MS_PER_CHARACTER = 0.001;

const prepared = new WeakMap<RuleSet, [string, Rule][]>();
let sandbox: { script: Script; context: { work?: () => void } } | undefined;

/** Only a script's time-out can interrupt a regular expression. */
function runWithin(milliseconds: number, work: () => void): void {
  sandbox ??= { script: new Script('work()'), context: createContext({}) };
  sandbox.context.work = work;
  try {
    sandbox.script.runInContext(sandbox.context, { timeout: Math.ceil(milliseconds) });
  } finally {
    sandbox.context.work = undefined;
  }
}

function prepare({ pattern: source, files, ...wording }: ProjectRule, shared: { wastedMs: number }): Rule {
  let pattern: RegExp | undefined;
  // The settings spell each pattern out, so they would match it.
  const isCovered: PathMatcher = files ? matchPaths(files, { anywhere: true }) : (path) => path !== SETTINGS_FILE;
  let overdrawnMs = 0;
  let failure: string | undefined;

  async function read(file: ChangedFile): Promise<Reading> {
    if (!isCovered(file.path)) return { spots: [] };
    if (failure) return { spots: [], gap: failure };
    const spots: Reading['spots'] = [];
    const characters = file.added.reduce((sum, line) => sum + (file.lines[line - 1]?.length ?? 0) + 1, 0);
    const earnedMs = EARNED_MS_PER_FILE + characters * EARNED_MS_PER_CHARACTER;
    const graceMs = Math.max(LEAST_GRACE_MS, Math.min(GRACE_MS - overdrawnMs, SHARED_GRACE_MS - shared.wastedMs));
    const start = performance.now();
    try {
      runWithin(earnedMs + graceMs, () => {
        pattern ??= compilePattern(source);
        for (const line of file.added) if (pattern.test(file.line(line))) spots.push({ line });
      });
    } catch (error) {
      const isSlow = (error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
      failure = isSlow ? TOO_SLOW : 'its pattern could not be run';
    }
    const wastedMs = performance.now() - start - earnedMs;
    overdrawnMs += wastedMs;
    shared.wastedMs += wastedMs;
    const gap = failure;
    if (overdrawnMs > GRACE_MS) failure ??= TOO_SLOW;
    return { spots, gap };
  }
  return { ...wording, read };
}

const TOO_SLOW = 'its pattern is too slow and was stopped';

/** A project's rules by id. Their time is counted for as long as the same `rules` object is used. */
export function projectRules(rules: RuleSet): [string, Rule][] {
  const shared = { wastedMs: 0 };
  const known = prepared.get(rules) ?? rules.project.map((rule): [string, Rule] => [rule.id, prepare(rule, shared)]);
  prepared.set(rules, known);
  return known;
}
