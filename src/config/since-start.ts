import { readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parse } from 'jsonc-parser';
import { z } from 'zod';
import { LappingError } from '../model/error.ts';
import { SETTINGS_FILE } from '../model/path-kinds.ts';
import { withForwardSlashes } from '../model/paths.ts';
import type { Plan } from '../model/plan.ts';
import { listSome, sha256 } from '../model/text.ts';
import { readUserFile, userSettingsFile } from './user-files.ts';

const privateListSchema = z.object({ private: z.array(z.string()) });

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
  const added = [userSettingsFile(), plan.configFile ?? join(root, SETTINGS_FILE)]
    .flatMap(readPrivateList)
    .filter((glob) => !plan.private.includes(glob));
  if (added.length > 0) {
    throw new LappingError(
      `The settings have made ${listSome(added)} private since this run began, and it would go on showing that to models.`,
      'Start a new run with `lapping`. The fixes that have landed stay in your tree.',
    );
  }
}

function isFile(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isFile() === true;
}

function hashOf(file: string): string {
  return isFile(file) ? sha256(readFileSync(file)) : 'missing';
}

/** Nothing else of the file is used, so a mistake elsewhere in it does not matter here. */
function readPrivateList(file: string): string[] {
  if (!isFile(file)) return [];
  const list = privateListSchema.safeParse(parse(readUserFile(file, 'settings file'))).data?.private ?? [];
  return list.map(withForwardSlashes);
}
