import { homedir } from 'node:os';
import { join, relative } from 'node:path';
import { parse } from 'jsonc-parser';
import { z } from 'zod';
import { isEditingRole } from '../../model/call.ts';
import { allowListedEnvironment, type Environment } from '../../process/environment.ts';
import { makePrivateFolder, readTextIfPresent } from '../../process/files.ts';
import type { AgentRequest, AgentSetup } from '../agent.ts';

const OWN_VARIABLE = /^(DEEPSEEK_API_KEY|OPENCODE_(API_KEY|DISABLE_MODELS_FETCH))$/;

const userConfigSchema = z.object({
  provider: z.record(z.string(), z.unknown()).optional(),
  mcp: z.record(z.string(), z.unknown()).optional(),
});
type UserConfig = z.infer<typeof userConfigSchema>;

export interface AgentProfile {
  name: 'lapping-review' | 'lapping-fix';
  tools: string[];
  permission: object;
}

/** In these rules the last match wins, so the order of the keys matters. */
export function profileFor(
  request: Pick<AgentRequest, 'role' | 'copy' | 'materials'>,
  runDirectory: string,
): AgentProfile {
  const reading = {
    '*': 'deny',
    glob: 'allow',
    grep: 'allow',
    read: { '*': 'allow', '*.env': 'deny', '*.env.*': 'deny', '*.env.example': 'allow' },
    external_directory: { '*': 'deny', [`${request.copy}/*`]: 'allow', [`${request.materials}/*`]: 'allow' },
  };
  if (!isEditingRole(request.role))
    return { name: 'lapping-review', tools: ['glob', 'grep', 'read'], permission: reading };
  // Edit patterns match only relative to the folder that OpenCode starts in.
  const copy = relative(runDirectory, request.copy);
  const edit = { '*': 'deny', [`${copy}/*`]: 'allow', [`${copy}/.git`]: 'deny', [`${copy}/.git/*`]: 'deny' };
  return { name: 'lapping-fix', tools: ['edit', 'glob', 'grep', 'read', 'write'], permission: { ...reading, edit } };
}

/** It lasts between runs, because OpenCode installs packages into it. */
export function configHomeOf(setup: AgentSetup): string {
  return join(setup.cacheDirectory, 'opencode-config');
}

/** An empty config home keeps out the user's plugins, MCP servers and instructions; their providers are carried over. */
export function environmentFor(setup: AgentSetup, profile?: AgentProfile): Environment {
  const provider = readProviders();
  // This folder is read whatever the config home, so its servers are switched off by name.
  const servers = configsIn(join(homedir(), '.opencode')).flatMap((config) => Object.keys(config.mcp ?? {}));
  const config = {
    share: 'disabled',
    snapshot: false,
    lsp: false,
    formatter: false,
    provider,
    mcp: Object.fromEntries(servers.map((name) => [name, { enabled: false }])),
    permission: { '*': 'deny' },
    // Without a default, a missing agent falls back to one that writes.
    ...(profile && {
      default_agent: profile.name,
      agent: { [profile.name]: { mode: 'primary', permission: profile.permission } },
    }),
  };
  const used = (setup.settings.model ? [setup.settings.model.split('/')[0]] : ['deepseek', 'opencode-go']).map(
    (name = '') => provider[name],
  );
  const named = [...JSON.stringify(used).matchAll(/\{env:(\w+)\}/g)].map(([, name = '']) => name);
  return {
    ...allowListedEnvironment(OWN_VARIABLE, [...named, ...(setup.settings.passEnv ?? [])]),
    XDG_CONFIG_HOME: makePrivateFolder(configHomeOf(setup)),
    OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
    OPENCODE_DISABLE_PROJECT_CONFIG: '1',
    OPENCODE_DISABLE_CLAUDE_CODE: '1',
    OPENCODE_DISABLE_EXTERNAL_SKILLS: '1',
    OPENCODE_DISABLE_AUTOUPDATE: '1',
    OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
  };
}

/** The user's `provider` blocks, which our own config home hides. */
export function readProviders(): Record<string, unknown> {
  const globalFolder = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'opencode');
  const hidden = [
    ...configsIn(globalFolder),
    parseConfig(process.env.OPENCODE_CONFIG && readTextIfPresent(process.env.OPENCODE_CONFIG)),
    parseConfig(process.env.OPENCODE_CONFIG_CONTENT),
  ];
  return Object.assign({}, ...hidden.map((config) => config.provider));
}

function configsIn(folder: string): UserConfig[] {
  return ['config.json', 'opencode.json', 'opencode.jsonc'].map((name) =>
    parseConfig(readTextIfPresent(join(folder, name))),
  );
}

function parseConfig(text: string | undefined): UserConfig {
  return userConfigSchema.safeParse(parse(text ?? '{}')).data ?? {};
}
