import { symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isEditingRole } from '../../model/call.ts';
import type { Environment } from '../../process/environment.ts';
import { makePrivateFolder, writePrivateFile } from '../../process/files.ts';
import type { AgentRequest } from '../agent.ts';
import type { SignIn } from './sign-in.ts';

export const READ_TOOLS = ['read_file', 'list_directory', 'glob', 'grep_search'];
const EDIT_TOOLS = ['write_file', 'replace'];
/** The CLI's own ten take minutes, and lapping asks once more itself. */
const ATTEMPTS = 4;

/**
 * Lays out a home for one call, and gives the environment that puts the CLI in it. Plan mode would not do: unattended,
 * the model may leave it, and then has every tool. Nor would system settings, which count only in a file of root's.
 * In this home there are none of the user's hooks, extensions, MCP servers, policies or memories.
 */
export function prepareHome(home: string, signIn: SignIn, request: AgentRequest): Environment {
  const folder = makePrivateFolder(join(home, '.gemini'));
  for (const file of signIn.files) symlinkSync(file, join(folder, basename(file)));
  writePrivateFile(join(folder, 'settings.json'), JSON.stringify(settingsFor(signIn, request)));
  if (isEditingRole(request.role)) writePrivateFile(join(folder, 'policies', 'lapping.toml'), editPolicy(request.copy));
  return {
    ...signIn.env,
    GEMINI_CLI_HOME: home,
    // An untrusted folder's GEMINI.md files, with all that they import, are not loaded.
    GEMINI_CLI_TRUST_WORKSPACE: 'false',
    // It would start itself a second time, only to raise its memory limit.
    GEMINI_CLI_NO_RELAUNCH: '1',
    NO_BROWSER: '1',
    NO_COLOR: '1',
  };
}

function settingsFor({ settings }: SignIn, request: AgentRequest): object {
  return {
    // With its trust dialog on, it refuses to run unattended in a folder that is not trusted.
    security: { auth: settings.security?.auth, folderTrust: { enabled: false } },
    billing: settings.billing,
    general: { maxAttempts: settings.general?.maxAttempts ?? ATTEMPTS, enableAutoUpdate: false },
    // No other tool exists for the model. Its ripgrep is left out, since it may be downloaded into each new home.
    tools: { core: isEditingRole(request.role) ? [...READ_TOOLS, ...EDIT_TOOLS] : READ_TOOLS, useRipgrep: false },
    context: {
      includeDirectories: [request.materials],
      includeDirectoryTree: false,
      // The change must not be able to hide its own files from the reviewer.
      fileFiltering: { respectGitIgnore: false, respectGeminiIgnore: false },
    },
    advanced: { ignoreLocalEnv: true },
    experimental: { enableAgents: false },
    skills: { enabled: false },
    hooksConfig: { enabled: false },
    privacy: { usageStatisticsEnabled: false },
  };
}

/** Whatever it may read it may also write, so the materials need these rules. The highest priority wins. */
function editPolicy(copy: string): string {
  const rule = (decision: string, priority: number, path: string): string =>
    [
      '[[rule]]',
      `toolName = ${JSON.stringify(EDIT_TOOLS)}`,
      // Arguments are matched as JSON, with a NUL before each one at the top level.
      `argsPattern = ${JSON.stringify(`\\x00"file_path":"${path}`)}`,
      `decision = "${decision}"`,
      `priority = ${priority}`,
      `denyMessage = ${JSON.stringify(`Give an absolute path inside ${copy}, without "..".`)}`,
    ].join('\n');
  const literal = JSON.stringify(`${copy}/`)
    .slice(1, -1)
    .replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return `${[rule('deny', 990, '[^\\x00]*/\\.\\./'), rule('allow', 980, literal), rule('deny', 970, '')].join('\n\n')}\n`;
}
