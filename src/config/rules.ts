import type { RuleSet } from '../model/rule.ts';
import type { Settings } from './settings.ts';

export function planRules(settings: Settings): { rules: RuleSet; allowSecretsIn: string[] } {
  return { rules: { off: [], project: [] }, allowSecretsIn: settings.allowSecretsIn ?? [] };
}
