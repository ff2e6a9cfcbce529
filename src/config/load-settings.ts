import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { LappingError } from '../model/error.ts';
import { SETTINGS_FILE } from '../model/path-kinds.ts';
import { relativeInside } from '../model/paths.ts';
import type { Allowance } from '../model/plan.ts';
import type { StandIns } from '../model/stand-ins.ts';
import { namesFile } from '../process/files.ts';
import { isScriptAt } from './agent-script.ts';
import { strictestAllowance } from './allowance.ts';
import { combineBuild } from './build-settings.ts';
import { sortPrivateGlobs } from './private-list.ts';
import { combineRules } from './rules.ts';
import { parseSettings, type Settings } from './settings.ts';
import { forRulesAlone, isTrusted, listPowers, recordTrust, trustRecord } from './trust.ts';
import { readUserFile, userSettingsFile } from './user-files.ts';

export class NotTrusted extends LappingError {}

export interface SettingsRequest {
  root: string;
  /** The same for every worktree of a repository. */
  repositoryId: string;
  configFile?: string;
  trust: boolean;
  /** Only the rules will run, so untrusted settings are no error: what needs trust is left out. */
  rulesAlone?: boolean;
  /** Present at a terminal. */
  askTrust?: (powers: string[]) => Promise<boolean>;
  /** Present when the working tree may hold the files of the commits under review. */
  standIns?: StandIns;
}

export interface LoadedSettings {
  settings: Settings;
  allowance: Allowance;
  promptOverrides?: string;
  /** The settings files and the scripts and prompts that they name, as absolute paths. */
  files: string[];
  /** The `private` globs that the reviewed commits' settings have, and the run has not. */
  authorsPrivate?: string[];
  notes?: string[];
}

/** The repository's settings (or `--config`) over the user's. */
export async function loadSettings(request: SettingsRequest): Promise<LoadedSettings> {
  const { root, configFile, standIns } = request;
  const repositoryFile = join(root, SETTINGS_FILE);
  const user = existsSync(userSettingsFile()) ? await readLayer(userSettingsFile(), root, standIns) : undefined;
  // Naming a file of the reviewed commits chooses their settings, with the scripts that go with them.
  const isAuthorsChosen = configFile !== undefined && (await standIns?.isTouched(configFile));
  const standIn = configFile === undefined ? await standIns?.forText(repositoryFile) : undefined;
  const projectFile = configFile ?? (existsSync(standIn ?? repositoryFile) ? repositoryFile : undefined);
  const project =
    projectFile === undefined
      ? undefined
      : await readLayer(projectFile, root, isAuthorsChosen ? undefined : standIns, standIn);
  const ranged =
    standIns && configFile === undefined ? await sortPrivateGlobs(repositoryFile, standIns, standIn) : undefined;
  const prompts = project?.promptsFile ?? user?.promptsFile;
  // Held to its limit before the trust record hashes it whole.
  const promptOverrides = prompts && readUserFile(prompts, 'prompt file');
  const isWhole = !project || configFile !== undefined || (await mayUseWhole(request, project, user?.settings));

  const [under, written] = [user?.settings ?? {}, project?.settings ?? {}];
  const over = isWhole ? written : forRulesAlone(written, under);
  const leftOut = isWhole ? [] : listPowers({ rules: written.rules, allowSecretsIn: written.allowSecretsIn }, under);
  return {
    settings: {
      ...under,
      ...over,
      agents: { ...user?.agents, ...(isWhole && project?.agents) },
      rules: combineRules(under.rules, over.rules),
      build: combineBuild(under.build, over.build),
      // A repository can add to what the user keeps private or guards, never take away from it.
      guarded: [...(under.guarded ?? []), ...(over.guarded ?? [])],
      private: [...(under.private ?? []), ...(over.private ?? []), ...(ranged?.later ?? [])],
    },
    allowance: strictestAllowance([under, over]),
    promptOverrides,
    files: [user, project].flatMap((layer) => (layer ? [layer.file, ...layer.namedFiles] : [])),
    authorsPrivate: ranged?.authors,
    notes: isAuthorsChosen
      ? [
          `The reviewed commits change ${relativeInside(root, configFile)}, which --config has this review use as it stands.`,
        ]
      : leftOut.length > 0
        ? [
            `${SETTINGS_FILE} is not trusted, so it may not ${leftOut.join('; ')}. Read it, then run \`lapping pre-commit --trust\`.`,
          ]
        : undefined,
  };
}

export interface Layer {
  /** As messages call it. */
  name: string;
  file: string;
  settings: Settings;
  /** With their scripts' paths made absolute. */
  agents: Settings['agents'];
  promptsFile?: string;
  namedFiles: string[];
}

export async function readLayer(file: string, root: string, standIns?: StandIns, standIn?: string): Promise<Layer> {
  const name = `${relativeInside(root, file) ?? file}${standIn ? ` of ${standIns?.baseName}` : ''}`;
  const settings = parseSettings(readUserFile(standIn ?? file, 'settings file'), name);
  const folders = relativeInside(root, file) === undefined && !standIns ? [dirname(file)] : [dirname(file), root];
  const namedFiles: string[] = [];
  /** The file that a word names, or what stands in for it. */
  const find = async (word: string, use?: 'forScript' | 'forText'): Promise<string | undefined> => {
    let missing: string | undefined;
    for (const path of folders.map((folder) => resolve(folder, word))) {
      const replacement = use && (await standIns?.[use](path));
      if (namesFile(replacement ?? path)) {
        if (relativeInside(root, path) !== undefined) namedFiles.push(replacement ?? path);
        return replacement ?? path;
      }
      missing ??= replacement;
    }
    // Left as a bare word, a script that only the reviewed commits have would be found in the copy.
    return missing;
  };

  const agents: Settings['agents'] = {};
  for (const [agentName, agent] of Object.entries(settings.agents ?? {})) {
    const command: string[] = [];
    for (const [index, word] of agent.command?.entries() ?? []) {
      // The copy holds the author's files, so beside other people's work any word that looks like one counts as a script.
      const isScript = isScriptAt(agent.command ?? [], index) || (standIns !== undefined && /^[^-].*[./]\w/.test(word));
      const found = await find(word, isScript ? 'forScript' : undefined);
      command.push(isScript ? (found ?? word) : word);
    }
    agents[agentName] = agent.command ? { ...agent, command } : agent;
  }
  const prompts = settings.prompts && resolve(dirname(file), settings.prompts);
  const promptsFile = prompts && ((await find(prompts, 'forText')) ?? prompts);
  return { name, file, settings, agents, promptsFile, namedFiles };
}

async function mayUseWhole(
  request: SettingsRequest,
  { name, file, settings, namedFiles }: Layer,
  user: Settings | undefined,
): Promise<boolean> {
  const powers = listPowers(settings, user);
  if (powers.length === 0) return true;
  const record = trustRecord(request.repositoryId, settings, powers, namedFiles);
  if (isTrusted(record)) return true;
  if (!request.trust && !(await request.askTrust?.(powers))) {
    if (request.rulesAlone) return false;
    throw new NotTrusted(
      `${name} is not trusted as it stands. It would ${powers.join('; ')}.`,
      'Read it, then run again with `--trust`. That is remembered until these settings or their scripts change.',
    );
  }
  recordTrust(record, file);
  return true;
}
