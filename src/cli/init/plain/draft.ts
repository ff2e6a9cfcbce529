import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { CurrentSettings } from '../current-settings.ts';
import { type SettingsDraft, withEntries } from '../settings-draft.ts';

/** The same path for everyone who has installed the project's dependencies. */
const SCHEMA = './node_modules/lapping/dist/schemas/settings.schema.json';

/** `stages` stays a comment: a stage that is named is required, also of a teammate who has other CLIs. */
function template(root: string): string {
  return `// Settings for lapping. Every key is optional.
{
${existsSync(join(root, SCHEMA)) ? `  "$schema": "${SCHEMA}",\n\n` : ''}\
  // Each person gets the rules, then the reviewers that they have installed. To require some of everyone:
  // "stages": ["rules", "codex", "claude"],

  // Files that no model may read:
  // "private": ["customers/**"],

}
`;
}

/** The repository's settings with these checks. Undefined leaves that key as it is. */
export function draftPlainSettings(
  root: string,
  checks: string[] | undefined,
  settings: CurrentSettings,
): SettingsDraft {
  const comment = 'Run after each fix. A fix that breaks one is rolled back.';
  const start = checks
    ? template(root)
    : template(root).replace(/}\n$/, `  // ${comment}\n  // "checks": ["make test"],\n}\n`);
  return withEntries(settings, [{ path: ['checks'], value: checks, current: undefined, comment }], start);
}
