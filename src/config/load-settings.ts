import { existsSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { LappingError } from '../model/error.ts';
import { SETTINGS_FILE } from '../model/path-kinds.ts';
import { relativeInside } from '../model/paths.ts';
import type { AgentSettings } from '../model/plan.ts';
import { parseSettings, type Settings } from './settings.ts';
import { isTrusted, listPowers, recordTrust, trustRecord } from './trust.ts';
import { readUserFile, userSettingsFile } from './user-files.ts';

export interface SettingsRequest {
  root: string;
  /** The same for every worktree of a repository. */
  repositoryId: string;
  configFile?: string;
  trust: boolean;
  /** Present at a terminal. */
  askTrust?: (powers: string[]) => Promise<boolean>;
}

export interface LoadedSettings {
  settings: Settings;
  promptOverrides?: string;
  /** The settings files and the scripts and prompts that they name, as absolute paths. */
  files: string[];
}

/** The repository's settings (or `--config`) over the user's. */
export async function loadSettings(request: SettingsRequest): Promise<LoadedSettings> {
  const repositoryFile = join(request.root, SETTINGS_FILE);
  const user = existsSync(userSettingsFile()) ? readLayer(userSettingsFile(), request.root) : undefined;
  const projectFile = request.configFile ?? (existsSync(repositoryFile) ? repositoryFile : undefined);
  const project = projectFile === undefined ? undefined : readLayer(projectFile, request.root);
  if (project && !request.configFile) await requireTrust(request, project);

  const [under, over] = [user?.settings ?? {}, project?.settings ?? {}];
  const prompts = project?.promptsFile ?? user?.promptsFile;
  return {
    settings: {
      ...under,
      ...over,
      agents: { ...under.agents, ...over.agents },
      // A repository can add to what the user keeps private, never take away from it.
      private: [...(under.private ?? []), ...(over.private ?? [])],
    },
    promptOverrides: prompts && readUserFile(prompts, 'prompt file'),
    files: [user, project].flatMap((layer) => (layer ? [layer.file, ...layer.namedFiles] : [])),
  };
}

interface Layer {
  file: string;
  settings: Settings;
  promptsFile?: string;
  namedFiles: string[];
}

function readLayer(file: string, root: string): Layer {
  const settings = parseSettings(readUserFile(file, 'settings file'), relativeInside(root, file) ?? file);
  const isOutside = relativeInside(root, file) === undefined;
  const folder = isOutside ? dirname(file) : root;
  const isFile = (word: string): boolean => {
    try {
      return statSync(resolve(folder, word)).isFile();
    } catch {
      // Most words of a command are no path at all, and some are too long to be one.
      return false;
    }
  };
  // An agent starts in the copy, which has the repository's scripts but not those beside an outside settings file.
  const anchored = ({ command, ...rest }: AgentSettings): AgentSettings =>
    command && isOutside
      ? {
          ...rest,
          command: command.map((word, index) =>
            isFile(word) && (index > 0 || word.includes('/')) ? resolve(folder, word) : word,
          ),
        }
      : { ...rest, ...(command && { command }) };
  const agents = Object.entries(settings.agents ?? {});
  const promptsFile = settings.prompts && resolve(dirname(file), settings.prompts);
  const named = [...agents.flatMap(([, { command }]) => command ?? []), ...(promptsFile ? [promptsFile] : [])];
  return {
    file,
    settings: { ...settings, agents: Object.fromEntries(agents.map(([name, agent]) => [name, anchored(agent)])) },
    promptsFile,
    namedFiles: named
      .filter(isFile)
      .map((word) => resolve(folder, word))
      .filter((path) => relativeInside(root, path) !== undefined),
  };
}

async function requireTrust(request: SettingsRequest, { file, settings, namedFiles }: Layer): Promise<void> {
  const powers = listPowers(settings);
  if (powers.length === 0) return;
  const record = trustRecord(request.repositoryId, settings, namedFiles);
  if (isTrusted(record)) return;
  if (!request.trust && !(await request.askTrust?.(powers))) {
    throw new LappingError(
      `${SETTINGS_FILE} is not trusted as it stands. It would ${powers.join('; ')}.`,
      'Read it, then run again with `--trust`. That is remembered until these settings or their scripts change.',
    );
  }
  recordTrust(record, file);
}
