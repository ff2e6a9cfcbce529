import { isBinary } from '../../diff/content.ts';
import { changedLines } from '../../diff/hunks.ts';
import type { FileDiff } from '../../git/reviewable.ts';
import { isRegularFile } from '../../model/change.ts';
import { isSerious } from '../../model/finding.ts';
import type { RuleHit, RuleSet } from '../../model/rule.ts';
import { applyRules } from '../../rules/apply.ts';
import type { ScannedFile } from '../../rules/secrets.ts';
import { countWaivers } from '../../rules/waivers.ts';
import type { Run } from '../run.ts';
import { secretsIn } from '../steps/scan-secrets.ts';

/** Why the rules refuse a fix. A slight rule never does: what it finds there is listed once the fix has landed. */
export async function findBrokenRule(run: Run, diffs: readonly FileDiff[], tree: string): Promise<string | undefined> {
  const texts = diffs.filter(({ patch }) => !isBinary(Buffer.from(patch)));
  const [secret] = await secretsIn(run, texts, tree);
  if (secret) return `it adds a likely secret at ${secret.path}:${secret.line}`;
  const { rules } = run.state.plan;
  if (!rules) return undefined;
  const patches = new Map(texts.map(({ path, patch }) => [path, patch]));
  const before = new Map(texts.map(({ path, before }) => [path, before]));
  for await (const [path, text] of run.store.eachText(tree, [...patches.keys()])) {
    if (countWaivers(text) > 0) {
      const entry = before.get(path);
      const old = entry && isRegularFile(entry) ? (await run.store.read(entry.id)).toString('utf8') : '';
      if (await waivesMore(path, old, text, rules)) return 'it waives a rule with a comment, which only you may';
    }
    const hit = await findWrittenHit({ path, text, patch: patches.get(path) }, rules);
    if (hit) return `it breaks the rule ${hit.rule} at ${hit.path}:${hit.line}`;
  }
  return undefined;
}

/** A fix may edit a line that has the user's waiver. It may not add one, or bring one to another grave line. */
async function waivesMore(path: string, old: string, text: string, rules: RuleSet): Promise<boolean> {
  if (countWaivers(text) > countWaivers(old)) return true;
  const waivedIn = async (version: string): Promise<string[]> =>
    (await graveHits({ path, text: version }, rules)).flatMap(({ isWaived, rule, lineText }) =>
      isWaived ? `${rule} ${lineText.trim()}` : [],
    );
  const allowed = await waivedIn(old);
  return (await waivedIn(text)).some((hit) => !takeFrom(allowed, hit));
}

/** A fix may indent or move a line that breaks a grave rule. It may not write one, not even in place of another. */
async function findWrittenHit(file: ScannedFile, rules: RuleSet): Promise<RuleHit | undefined> {
  const removed = changedLines(file.patch ?? '').flatMap(({ kind, text }) => (kind === 'removed' ? text.trim() : []));
  return (await graveHits(file, rules)).find(({ lineText }) => !takeFrom(removed, lineText.trim()));
}

async function graveHits(file: ScannedFile, rules: RuleSet): Promise<RuleHit[]> {
  return (await applyRules([file], rules)).hits.filter(({ severity }) => isSerious(severity));
}

function takeFrom(stock: string[], item: string): boolean {
  const index = stock.indexOf(item);
  if (index >= 0) stock.splice(index, 1);
  return index >= 0;
}
