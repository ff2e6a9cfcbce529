import { isBinary } from '../diff/content.ts';
import { changedLines } from '../diff/hunks.ts';
import type { FileDiff } from '../git/reviewable.ts';
import { isSerious } from '../model/finding.ts';
import type { RuleHit, RuleSet } from '../model/rule.ts';
import type { FixVersions, SourceTree } from '../model/source-tree.ts';
import { applyRules } from '../rules/apply.ts';
import { countWaivers } from '../rules/waivers.ts';
import type { Run } from './run.ts';
import { secretsIn } from './steps/scan-secrets.ts';

/** Why the rules refuse a fix. A slight rule never does: what it finds there is listed once the fix has landed. */
export async function findBrokenRule(
  run: Run,
  diffs: readonly FileDiff[],
  { tree, versions }: { tree: string; versions: FixVersions },
): Promise<string | undefined> {
  const texts = diffs.filter(({ patch }) => !isBinary(Buffer.from(patch)));
  const [secret] = await secretsIn(run, texts, tree);
  if (secret) return `it adds a likely secret at ${secret.path}:${secret.line}`;
  const { rules } = run.state.plan;
  if (!rules) return undefined;
  const waiversAdded = texts
    .flatMap(({ patch }) => changedLines(patch))
    .reduce((sum, { kind, text }) => sum + (kind === 'added' ? 1 : -1) * countWaivers(text), 0);
  if (waiversAdded > 0) return 'it adds a comment that waives a rule, which only you may';
  const hit = await findAddedHit(texts, versions, rules);
  return hit && `it breaks the rule ${hit.rule} at ${hit.path}:${hit.line}`;
}

/** A fix may edit a line that broke a rule already. It may not leave more such lines than there were. */
async function findAddedHit(
  diffs: readonly FileDiff[],
  { before, after }: FixVersions,
  rules: RuleSet,
): Promise<RuleHit | undefined> {
  const patches = new Map(diffs.map(({ path, patch }) => [path, patch]));
  const graveHits = async (version: SourceTree, { isWhole }: { isWhole: boolean }): Promise<RuleHit[]> => {
    const texts = await version.read([...patches.keys()]);
    const files = [...texts].map(([path, text]) => ({ path, text, patch: isWhole ? undefined : patches.get(path) }));
    return (await applyRules(files, rules)).hits.filter(({ severity }) => isSerious(severity));
  };
  const added = await graveHits(after, { isWhole: false });
  if (added.length === 0) return undefined;
  const [old, now] = [await graveHits(before, { isWhole: true }), await graveHits(after, { isWhole: true })];
  const tally = (hits: RuleHit[], { rule }: RuleHit): number => hits.filter((hit) => hit.rule === rule).length;
  return added.find((hit) => tally(now, hit) > tally(old, hit));
}
