import { type ProjectRule, type RuleSet, SECRET_RULE } from '../model/rule.ts';
import { unique } from '../model/text.ts';
import type { RuleSettings } from './rule-settings.ts';
import type { Settings } from './settings.ts';

export function turnsSecretScanOff({ rules }: Settings): boolean {
  return rules?.off?.includes(SECRET_RULE) ?? false;
}

/** Both layers' rules apply, and both can turn one off. Of two rules with one id, the upper counts. */
export function combineRules(under: RuleSettings = {}, over: RuleSettings = {}): RuleSettings {
  const isReplaced = (id: string): boolean => over.add?.some((rule) => rule.id === id) ?? false;
  return {
    off: unique([...(under.off ?? []), ...(over.off ?? [])]),
    add: [...(under.add ?? []).filter(({ id }) => !isReplaced(id)), ...(over.add ?? [])],
    maxFunctionLines: over.maxFunctionLines ?? under.maxFunctionLines,
  };
}

export function planRules(settings: Settings): { rules: RuleSet; allowSecretsIn: string[] } {
  const { off = [], add = [], maxFunctionLines } = settings.rules ?? {};
  const project = add.map(
    (rule): ProjectRule => ({
      severity: 'minor',
      category: 'quality',
      message: `This line matches the project's rule "${rule.id}".`,
      suggestion: 'Change the line so that it keeps to the rule.',
      ...rule,
    }),
  );
  return {
    rules: { off, project, ...(maxFunctionLines === undefined ? {} : { maxFunctionLines }) },
    allowSecretsIn: turnsSecretScanOff(settings) ? ['**'] : (settings.allowSecretsIn ?? []),
  };
}
