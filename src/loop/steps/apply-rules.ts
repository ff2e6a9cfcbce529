import type { FileDiff } from '../../git/reviewable.ts';
import { isRegularFile } from '../../model/change.ts';
import { type Finding, isSerious } from '../../model/finding.ts';
import { forUnreviewedText, isFromRuleSet, type RuleResults, type RuleSet } from '../../model/rule.ts';
import { canTriageRules } from '../../model/state.ts';
import { applyRules } from '../../rules/apply.ts';
import { reconcileHits } from '../../triage/rule-findings.ts';
import type { Run } from '../run.ts';
import { readLines, readRecallable } from '../settled.ts';

const BATCH_CHARACTERS = 128 * 1024;
const BATCH_FILES = 32;

type PathAndText = [path: string, text: string];

/** Before any model call, and again whenever a fix or the user has changed the code. */
export async function applyRulesStep(run: Run): Promise<void> {
  const { plan } = run.state;
  if (!plan.rules) return;
  const known = run.state.findings.filter(isFromRuleSet);
  const results = await applyToChange(run, plan.rules);
  const grave = results.hits.flatMap(({ severity, path }) => (isSerious(severity) ? { file: path } : []));
  const { findings, ...rest } = reconcileHits(results, known, {
    isReview: plan.preset === 'review',
    canTriage: canTriageRules(run.state),
    files: grave.length > 0 ? await readLines(run, grave) : undefined,
  });
  const knownIds = new Set(known.map(({ id }) => id));
  const fresh = findings.filter(({ id }) => !knownIds.has(id));
  run.emit({
    type: 'rules-applied',
    findings: [...findings.filter(({ id }) => knownIds.has(id)), ...(await withEarlierDecisions(run, fresh))],
    ...rest,
  });
}

/** Only the files that have changed since the last pass are read again. */
async function applyToChange(run: Run, rules: RuleSet): Promise<RuleResults> {
  const keyOf = ({ path, before, after }: FileDiff): string => `${before?.id} ${after?.id} ${path}`;
  const { files: reviewed, unreviewedText } = await run.reviewable();
  const files = [...reviewed, ...unreviewedText].filter(({ after }) => after && isRegularFile(after));
  const unread = new Map(files.flatMap((file) => (run.ruleResults.has(keyOf(file)) ? [] : [[file.path, file]])));
  const unreviewed = new Set(unreviewedText);
  for await (const batch of inBatches(run.store.eachText(run.frozen.tree, [...unread.keys()]))) {
    run.host.signal.throwIfAborted();
    const read = async ([path, text]: PathAndText): Promise<void> => {
      const file = unread.get(path);
      if (!file) return;
      const applied = unreviewed.has(file) ? forUnreviewedText(rules) : rules;
      run.ruleResults.set(keyOf(file), await applyRules([{ path, text, patch: file.patch }], applied));
    };
    await Promise.all(batch.map(read));
  }
  const results = files.flatMap((file) => run.ruleResults.get(keyOf(file)) ?? []);
  return { hits: results.flatMap(({ hits }) => hits), gaps: results.flatMap(({ gaps }) => gaps) };
}

/** A batch is parsed side by side. It is kept small, since a tree takes far more memory than its text. */
async function* inBatches(files: AsyncIterable<PathAndText>): AsyncGenerator<PathAndText[]> {
  let batch: PathAndText[] = [];
  let characters = 0;
  for await (const file of files) {
    batch.push(file);
    characters += file[1].length;
    if (characters < BATCH_CHARACTERS && batch.length < BATCH_FILES) continue;
    yield batch;
    [batch, characters] = [[], 0];
  }
  yield batch;
}

/** What an earlier run settled about the same line is not verified or asked about again. */
async function withEarlierDecisions(run: Run, fresh: readonly Finding[]): Promise<Finding[]> {
  if (fresh.length === 0) return [];
  const settled = await readRecallable(run, isFromRuleSet);
  return fresh.map((finding) => {
    const { rule, file, line } = finding;
    const earlier = settled.find((other) => other.rule === rule && other.file === file && other.line === line);
    // A review leaves a rule's finding open unless the user has ruled on it.
    const holds = earlier && (earlier.standing.isUsersChoice || run.state.plan.preset !== 'review');
    return holds ? { ...finding, standing: earlier.standing, origin: earlier.origin } : finding;
  });
}
