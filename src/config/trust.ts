import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { RULES_STAGE } from '../model/plan.ts';
import { SECRET_RULE } from '../model/rule.ts';
import { sha256 } from '../model/text.ts';
import { lstatIfPresent, writePrivateFile } from '../process/files.ts';
import { turnsSecretScanOff } from './rules.ts';
import type { Settings } from './settings.ts';
import { trustDirectory } from './user-files.ts';

/** What the user has set for every repository, one repository must not quietly take away. */
const GUARDS = ['stages', 'checks', 'verifier', 'fixer', 'tester', 'setup'] as const;

/** What a repository's settings would be allowed to do, a line each. Empty when they need no trust. */
export function listPowers(settings: Settings, user: Settings = {}): string[] {
  const passing = (names: string[] | undefined): string => (names?.length ? `, passing it ${names.join(', ')}` : '');
  const agents = Object.entries(settings.agents ?? {}).flatMap(([name, { command, model, passEnv }]) => {
    if (command) return `run \`${command.join(' ')}\` as the agent "${name}"${passing(passEnv)}`;
    return model || passEnv?.length ? `run ${name} with ${model ?? 'its usual model'}${passing(passEnv)}` : [];
  });
  const hasModelStage = settings.stages?.some(({ agent }) => agent !== RULES_STAGE) ?? true;
  const replaced = [
    ...GUARDS.filter(
      (key) => settings[key] !== undefined && !keepsAll([settings[key]].flat(), [user[key] ?? []].flat()),
    ),
    ...Object.keys(settings.agents ?? {}).flatMap((name) => (user.agents?.[name] ? `agents.${name}` : [])),
    ...(user.rules?.add ?? []).flatMap((own) => {
      const theirs = settings.rules?.add?.find(({ id }) => id === own.id);
      const isKept = !theirs || (isDeepStrictEqual(theirs, own) && !settings.rules?.off?.includes(own.id));
      return isKept ? [] : `rules.add.${own.id}`;
    }),
  ];
  return [
    ...agents,
    ...(settings.checks ?? []).map(({ run, passEnv }) => `run \`${run}\` as a check${passing(passEnv)}`),
    ...(settings.setup ? [`run \`${settings.setup}\` to set up a fresh copy`] : []),
    ...(settings.build?.push ? ['push the branches of build steps'] : []),
    ...(settings.build?.openPullRequest ? ['open pull requests for build steps'] : []),
    ...(settings.build?.merge ? ['merge build steps that have passed'] : []),
    ...(settings.prompts ? [`replace review prompts with those in ${settings.prompts}`] : []),
    ...(settings.allowSecretsIn?.length ? [`skip the secret scan in ${settings.allowSecretsIn.join(', ')}`] : []),
    ...(turnsSecretScanOff(settings) ? ['turn the secret scan off'] : []),
    ...(settings.trailer?.includes(':') ? [`add the trailer "${settings.trailer}" to commits`] : []),
    ...replaced.map((key) => `replace your own setting "${key}"`),
    ...(hasModelStage ? [] : ['pass a change that no model has reviewed']),
  ];
}

/** What the rules can take from untrusted settings: all that needs no trust. */
export function forRulesAlone({ rules = {}, private: globs }: Settings, user: Settings = {}): Settings {
  const isGuarded = (id: string): boolean => id === SECRET_RULE || (user.rules?.add ?? []).some((own) => own.id === id);
  const [add, off] = [rules.add?.filter(({ id }) => !isGuarded(id)), rules.off?.filter((id) => !isGuarded(id))];
  return { private: globs, rules: { ...rules, add, off } };
}

/**
 * The file whose existence records the user's trust. Its name is a hash of the repository, the powerful
 * settings and the files that they name, so a change to any of them asks again.
 */
export function trustRecord(
  repositoryId: string,
  settings: Settings,
  powers: readonly string[],
  namedFiles: readonly string[],
): string {
  const { stages, verifier, fixer, agents, checks, prompts, allowSecretsIn } = settings;
  const contents = namedFiles.map((file) => sha256(readFileSync(file)));
  const trusted = JSON.stringify([
    repositoryId,
    powers,
    stages,
    verifier,
    fixer,
    agents,
    checks,
    prompts,
    allowSecretsIn,
    contents,
  ]);
  return join(trustDirectory(), `${sha256(trusted)}.json`);
}

export function isTrusted(record: string): boolean {
  return lstatIfPresent(record) !== undefined;
}

export function recordTrust(record: string, settingsFile: string): void {
  writePrivateFile(record, JSON.stringify({ formatVersion: 1, settingsFile, at: new Date().toISOString() }));
}

function keepsAll(theirs: readonly unknown[], own: readonly unknown[]): boolean {
  return own.every((item) => theirs.some((other) => isDeepStrictEqual(item, other)));
}
