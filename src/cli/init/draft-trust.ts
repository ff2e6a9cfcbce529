import { join } from 'node:path';
import type { Settings } from '../../config/settings.ts';
import { isTrusted, listPowers, recordTrust, trustRecord } from '../../config/trust.ts';
import type { Repository } from '../../git/repository.ts';
import type { InitAnswers } from '../../model/init-answers.ts';
import type { CurrentSettings } from './current-settings.ts';

/** What the person at the terminal has agreed to, and a way to ask for the rest. */
export interface Consent {
  accepted: string[];
  ask: (powers: string[]) => Promise<boolean>;
}

/** The powers that the draft adds to the file. */
export function addedPowers(draft: Settings, { project, user }: CurrentSettings): string[] {
  const before = listPowers(project, user);
  return listPowers(draft, user).filter((power) => !before.includes(power));
}

/** The powers that the answers themselves spell out. */
export function powersOfAnswers({ builder, reviewer, pullRequests, mergeBy }: InitAnswers): string[] {
  return listPowers({
    agents: Object.fromEntries([builder, reviewer].map(({ agent, model }) => [agent, { model }])),
    build: { push: pullRequests !== 'text', openPullRequest: pullRequests === 'open', merge: mergeBy === 'lapping' },
  });
}

/**
 * Undefined unless each of the draft's powers was trusted before or has the user's consent.
 * Otherwise a function that records the trust, to be called once the file is written.
 */
export async function settleTrust(
  { root, commonDir }: Repository,
  draft: Settings,
  settings: CurrentSettings,
  consent: Consent | undefined,
): Promise<(() => void) | undefined> {
  const recordOf = (of: Settings): string =>
    trustRecord(commonDir, of, listPowers(of, settings.user), settings.namedFiles);
  const powers = listPowers(draft, settings.user);
  const record = recordOf(draft);
  if (powers.length === 0 || isTrusted(record)) return () => {};

  const wasTrusted = listPowers(settings.project, settings.user).length === 0 || isTrusted(recordOf(settings.project));
  const isCovered = wasTrusted && addedPowers(draft, settings).every((power) => consent?.accepted.includes(power));
  if (!isCovered && !(await consent?.ask(powers))) return undefined;
  return () => recordTrust(record, join(root, settings.file.name));
}
