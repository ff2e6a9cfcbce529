import { detectLintCommand } from '../../../checks/detect.ts';
import { hasHook, installHook } from '../../../config/hooks/install.ts';
import { writeProjectFiles } from '../../../config/project-file.ts';
import { installSkill, isSkillWanting } from '../../../config/skill.ts';
import { findHookPlace } from '../../../git/hook-place.ts';
import { HOOK_NAMES, type HookPlace } from '../../../model/hooks.ts';
import { paintFor } from '../../output.ts';
import type { Session } from '../../session.ts';
import { readCurrentSettings } from '../current-settings.ts';
import { addedPowers, settleTrust } from '../draft-trust.ts';
import type { InitOptions } from '../flags.ts';
import { findTools } from '../survey.ts';
import { askChoices, type Choices, type Extra } from './ask.ts';
import { draftPlainSettings } from './draft.ts';
import { describeFound, printSetUp } from './outcome.ts';

/** Plain `init`. Its defaults commit no one to anything, so away from a terminal it takes them as `--yes` does. */
export async function setUp(
  options: InitOptions,
  { repository, host: { asker } }: Session,
  controller: AbortController,
): Promise<void> {
  const { root } = repository;
  const settings = await readCurrentSettings(root);
  const place = await findHookPlace(repository);
  const found = { ...findTools(root, settings), lintCommand: detectLintCommand(root) ?? null };
  const detected = settings.merged.checks ? [] : [found.testCommand ?? [], found.lintCommand ?? []].flat();
  const flagged = extrasOf(options);

  let chosen: Choices = { checks: detected, extras: [] };
  if (asker) {
    const offered = { checks: detected, extras: flagged.length > 0 ? [] : missingExtras(place) };
    chosen = await askChoices(describeFound(found, paintFor(process.stderr)), offered, controller);
  }
  const extras = [...flagged, ...chosen.extras];

  const draft = draftPlainSettings(root, detected.length > 0 ? chosen.checks : undefined, settings);
  // All that the draft adds is the checks, which the person has just ticked.
  const consent = asker && {
    accepted: addedPowers(draft.settings, settings),
    ask: (powers: string[]) => asker.trust(powers),
  };
  const recordTrust = await settleTrust(repository, draft.settings, settings, consent);
  controller.signal.throwIfAborted();
  const files = writeProjectFiles(root, [[settings.file, draft.text]]);
  recordTrust?.();
  printSetUp(options.format, asker !== undefined, {
    found,
    checks: (draft.settings.checks ?? settings.user.checks ?? []).map(({ run }) => run),
    files,
    trusted: recordTrust !== undefined,
    skill: extras.includes('skill') ? installSkill(root) : [],
    hooks: HOOK_NAMES.filter((hook) => extras.includes(hook)).map((hook) => installHook(place, hook)),
  });
}

function extrasOf({ skill, hooks }: InitOptions): Extra[] {
  return [...(skill ? ['skill' as const] : []), ...HOOK_NAMES.filter((hook) => hooks === true || hooks === hook)];
}

function missingExtras(place: HookPlace): Extra[] {
  return [
    ...(isSkillWanting(place.root) ? ['skill' as const] : []),
    ...HOOK_NAMES.filter((hook) => !hasHook(place, hook)),
  ];
}
