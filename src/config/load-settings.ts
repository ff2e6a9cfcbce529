import { existsSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { LappingError } from '../model/error.ts';
import { SETTINGS_FILE } from '../model/path-kinds.ts';
import { relativeInside } from '../model/paths.ts';
import { combineRules } from './rules.ts';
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
  const prompts = project?.promptsFile ?? user?.promptsFile;
  // Held to its limit before the trust record hashes it whole.
  const promptOverrides = prompts && readUserFile(prompts, 'prompt file');
  if (project && !request.configFile) await requireTrust(request, project, user?.settings);

  const [under, over] = [user?.settings ?? {}, project?.settings ?? {}];
  return {
    settings: {
      ...under,
      ...over,
      agents: { ...user?.agents, ...project?.agents },
      rules: combineRules(under.rules, over.rules),
      // A repository can add to what the user keeps private or guards, never take away from it.
      guarded: [...(under.guarded ?? []), ...(over.guarded ?? [])],
      private: [...(under.private ?? []), ...(over.private ?? [])],
    },
    promptOverrides,
    files: [user, project].flatMap((layer) => (layer ? [layer.file, ...layer.namedFiles] : [])),
  };
}

interface Layer {
  file: string;
  settings: Settings;
  /** With their scripts' paths made absolute. */
  agents: Settings['agents'];
  promptsFile?: string;
  namedFiles: string[];
}

function readLayer(file: string, root: string): Layer {
  const settings = parseSettings(readUserFile(file, 'settings file'), relativeInside(root, file) ?? file);
  const folders = relativeInside(root, file) === undefined ? [dirname(file)] : [dirname(file), root];
  const find = (word: string): string | undefined => folders.map((folder) => resolve(folder, word)).find(isFile);
  const agents = Object.entries(settings.agents ?? {});
  const promptsFile = settings.prompts && resolve(dirname(file), settings.prompts);
  const named = [...agents.flatMap(([, { command }]) => command ?? []), ...(promptsFile ? [promptsFile] : [])];
  const anchored = agents.map(([name, agent]) => [
    name,
    agent.command ? { ...agent, command: anchorScript(agent.command, find) } : agent,
  ]);
  return {
    file,
    settings,
    agents: Object.fromEntries(anchored),
    promptsFile,
    namedFiles: named.flatMap((word) => find(word) ?? []).filter((path) => relativeInside(root, path) !== undefined),
  };
}

/**
 * An agent starts in the copy, which may hold another version of its script than the trusted one, or none.
 * Only the script is pointed back at the settings' folder: any other word may mean a file to work on.
 */
function anchorScript(command: readonly string[], find: (word: string) => string | undefined): string[] {
  const [program = ''] = command;
  const isInterpreter = /(^|\/)(node|bun|deno|tsx|uv|python[\d.]*|ruby|perl|php|(ba|z|da)?sh)$/.test(program);
  const script = isInterpreter ? command.findIndex((word, index) => index > 0 && !/^(-|run$)/.test(word)) : -1;
  return command.map((word, index) =>
    index === script || (index === 0 && word.includes('/')) ? (find(word) ?? word) : word,
  );
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    // Most words of a command are no path at all, and some are too long to be one.
    return false;
  }
}

async function requireTrust(
  request: SettingsRequest,
  { file, settings, namedFiles }: Layer,
  user: Settings | undefined,
): Promise<void> {
  const powers = listPowers(settings, user);
  if (powers.length === 0) return;
  const record = trustRecord(request.repositoryId, settings, powers, namedFiles);
  if (isTrusted(record)) return;
  if (!request.trust && !(await request.askTrust?.(powers))) {
    throw new LappingError(
      `${SETTINGS_FILE} is not trusted as it stands. It would ${powers.join('; ')}.`,
      'Read it, then run again with `--trust`. That is remembered until these settings or their scripts change.',
    );
  }
  recordTrust(record, file);
}
