import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { LappingError } from '../model/error.ts';
import { SETTINGS_FILE } from '../model/path-kinds.ts';
import type { Plan } from '../model/plan.ts';
import { listSome, sha256 } from '../model/text.ts';
import { isFile } from '../process/files.ts';
import { readPrivateList, readPrivateListIfSound } from './private-list.ts';
import { userSettingsFile } from './user-files.ts';

/** What a plan keeps of where its settings came from, for `refuseChangedSettings`. */
export function describeOrigin(
  root: string,
  configFile: string | undefined,
  files: readonly string[],
  agents: Plan['agents'] = {},
): Pick<Plan, 'configFile' | 'trustedScripts'> {
  if (configFile !== undefined || !files.includes(join(root, SETTINGS_FILE))) return { configFile };
  const named = Object.values(agents).flatMap(({ command = [] }) => command.map((word) => resolve(root, word)));
  const scripts = files.filter((file) => named.includes(file));
  return { trustedScripts: Object.fromEntries(scripts.map((file) => [file, hashOf(file)])) };
}

/** A resumed run keeps to its stored settings. It must not do so past what the user has since trusted or made private. */
export function refuseChangedSettings(root: string, plan: Plan): void {
  const changed = Object.entries(plan.trustedScripts ?? {}).flatMap(([file, hash]) =>
    hashOf(file) === hash ? [] : file,
  );
  if (changed.length > 0) {
    throw new LappingError(
      `This run's agents would run ${listSome(changed)}, which changed after you trusted it.`,
      'Read it, then start a new run with `lapping --trust`. To resume this one, put it back as it was.',
    );
  }
  const { authorsPrivate } = plan;
  const projectFile = plan.configFile ?? join(root, SETTINGS_FILE);
  const inProject = authorsPrivate
    ? readPrivateListIfSound(projectFile).filter((glob) => !authorsPrivate.includes(glob))
    : readPrivateList(projectFile);
  const added = [...readPrivateList(userSettingsFile()), ...inProject].filter((glob) => !plan.private.includes(glob));
  if (added.length > 0) {
    throw new LappingError(
      `The settings have made ${listSome(added)} private since this run began, and it would go on showing that to models.`,
      'Start a new run with `lapping`. The fixes that have landed stay in your tree.',
    );
  }
}

function hashOf(file: string): string {
  return isFile(file) ? sha256(readFileSync(file)) : 'missing';
}
