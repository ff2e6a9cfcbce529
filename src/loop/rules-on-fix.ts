import { isBinary } from '../diff/content.ts';
import { type ChangedLine, changedLines } from '../diff/hunks.ts';
import type { FileDiff } from '../git/reviewable.ts';
import { isSerious } from '../model/finding.ts';
import type { RuleHit, RuleSet } from '../model/rule.ts';
import { applyRules } from '../rules/apply.ts';
import type { ScannedFile } from '../rules/secrets.ts';
import { countWaivers } from '../rules/waivers.ts';
import type { Run } from './run.ts';
import { secretsIn } from './steps/scan-secrets.ts';

/** Why the rules refuse a fix. A slight rule never does: what it finds there is listed once the fix has landed. */
export async function findBrokenRule(run: Run, diffs: readonly FileDiff[], tree: string): Promise<string | undefined> {
  const texts = diffs.filter(({ patch }) => !isBinary(Buffer.from(patch)));
  const [secret] = await secretsIn(run, texts, tree);
  if (secret) return `it adds a likely secret at ${secret.path}:${secret.line}`;
  const { rules } = run.state.plan;
  if (!rules) return undefined;
  const isWaiver = ({ kind, text }: ChangedLine): boolean => kind === 'added' && countWaivers(text) > 0;
  if (texts.some(({ patch }) => changedLines(patch).some(isWaiver)))
    return 'it writes a comment that waives a rule, which only you may';
  const patches = new Map(texts.map(({ path, patch }) => [path, patch]));
  for await (const [path, text] of run.store.eachText(tree, [...patches.keys()])) {
    const hit = await findWrittenHit({ path, text, patch: patches.get(path) }, rules);
    if (hit) return `it breaks the rule ${hit.rule} at ${hit.path}:${hit.line}`;
  }
  return undefined;
}

/** A fix may indent or move a line that breaks a grave rule. It may not write one, not even in place of another. */
async function findWrittenHit(file: ScannedFile, rules: RuleSet): Promise<RuleHit | undefined> {
  const grave = (await applyRules([file], rules)).hits.filter(({ severity }) => isSerious(severity));
  const removed = changedLines(file.patch ?? '').flatMap(({ kind, text }) => (kind === 'removed' ? text.trim() : []));
  return grave.find(({ lineText, isWaived }) => {
    const index = removed.indexOf(lineText.trim());
    if (index >= 0) removed.splice(index, 1);
    return index < 0 || isWaived;
  });
}
