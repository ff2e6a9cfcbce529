import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { VENDORS } from '../../agents/registry.ts';
import { combineBuild } from '../../config/build-settings.ts';
import { readLayer } from '../../config/load-settings.ts';
import { type ProjectFile, readProjectFile } from '../../config/project-file.ts';
import type { Settings } from '../../config/settings.ts';
import { planStages } from '../../config/stages.ts';
import { userSettingsFile } from '../../config/user-files.ts';
import { SETTINGS_FILE } from '../../model/path-kinds.ts';

/** The settings before `init`. They are read without trust, since nothing in them is run. */
export interface CurrentSettings {
  file: ProjectFile;
  user: Settings;
  project: Settings;
  /** The repository's over the user's. Lists that add up are to be read from `project`. */
  merged: Settings;
  /** The scripts and prompts that the repository's settings name. */
  namedFiles: string[];
}

export async function readCurrentSettings(root: string): Promise<CurrentSettings> {
  const file = readProjectFile(root, SETTINGS_FILE);
  const user = existsSync(userSettingsFile()) ? (await readLayer(userSettingsFile(), root)).settings : {};
  const layer = file.bytes && (await readLayer(join(root, SETTINGS_FILE), root));
  const project = layer?.settings ?? {};
  const agents = { ...user.agents, ...project.agents };
  const merged = { ...user, ...project, agents, build: combineBuild(user.build, project.build) };
  return { file, user, project, merged, namedFiles: layer?.namedFiles ?? [] };
}

/** The last model stage that would run. */
export function currentReviewer({ merged }: CurrentSettings): string | undefined {
  return planStages(merged, undefined, VENDORS).stages.findLast(({ skipped }) => !skipped)?.name;
}

/** A repository's entry for an agent replaces the user's whole, so it must not be added over a command or variables. */
export function canSetModel({ user, project }: CurrentSettings, agent: string): boolean {
  return (
    project.agents?.[agent] !== undefined || Object.keys(user.agents?.[agent] ?? {}).every((key) => key === 'model')
  );
}
