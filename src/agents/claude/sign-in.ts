import { homedir } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import { parseJson } from '../../model/json.ts';
import { allowListedEnvironment, type Environment, sortedVariables } from '../../process/environment.ts';
import { readTextIfPresent } from '../../process/files.ts';
import type { Agent, AgentSetup } from '../agent.ts';

// Not the variables that redefine an alias or the effort, nor those that an enclosing session sets.
const SIGN_IN_VARIABLE =
  /^(ANTHROPIC_(API_KEY|AUTH_TOKEN|BASE_URL|CUSTOM_HEADERS)|CLAUDE_CONFIG_DIR|CLAUDE_CODE_(OAUTH_TOKEN|MAX_RETRIES|DISABLE_NONESSENTIAL_TRAFFIC|CLIENT_\w+|USE_(BEDROCK|VERTEX|FOUNDRY)|SKIP_\w+_AUTH)|API_TIMEOUT_MS|DISABLE_(TELEMETRY|ERROR_REPORTING|AUTOUPDATER)|HTTPS?_PROXY|NO_PROXY|NODE_EXTRA_CA_CERTS)$/;

// On a cloud provider the alias variables are how models are named at all.
const CLOUD_VARIABLE = /^(ANTHROPIC_|AWS_|GOOGLE_|GCLOUD_|CLOUD_ML_|VERTEX_|AZURE_(?!OPENAI))/;
const CLOUD_SWITCHES = ['CLAUDE_CODE_USE_BEDROCK', 'CLAUDE_CODE_USE_VERTEX', 'CLAUDE_CODE_USE_FOUNDRY'];

const userSettingsSchema = z.object({
  apiKeyHelper: z.string().optional(),
  env: z.record(z.string(), z.coerce.string()).optional(),
});

export interface SignIn {
  env: Environment;
  /** For `--settings`. */
  settings?: { apiKeyHelper: string };
}

/** `--restricted` ignores the user's settings file too, so what signs them in is carried over from it. */
export function readSignIn(setup: AgentSetup): SignIn {
  const file = join(process.env.CLAUDE_CONFIG_DIR ?? join(homedir(), '.claude'), 'settings.json');
  const { apiKeyHelper, env: stored = {} } = parseJson(readTextIfPresent(file) ?? '{}', userSettingsSchema) ?? {};
  const usesCloud = CLOUD_SWITCHES.some((name) => stored[name] ?? process.env[name]);
  const own = usesCloud ? new RegExp(`${SIGN_IN_VARIABLE.source}|${CLOUD_VARIABLE.source}`) : SIGN_IN_VARIABLE;
  return {
    env: {
      ...allowListedEnvironment(own, setup.settings.passEnv ?? []),
      ...Object.fromEntries(Object.entries(stored).filter(([name]) => own.test(name))),
    },
    settings: apiKeyHelper ? { apiKeyHelper } : undefined,
  };
}

const PROVIDER_VARIABLE = /^(ANTHROPIC_(BASE_URL|DEFAULT_\w+_MODEL)|CLAUDE_CODE_USE_\w+)$/;
const ACCOUNT_VARIABLE = /^(ANTHROPIC_(API_KEY|AUTH_TOKEN)|CLAUDE_CONFIG_DIR|CLAUDE_CODE_OAUTH_TOKEN)$/;

export function describeSignIn({ env, settings }: SignIn): Pick<Agent, 'provider' | 'account'> {
  const provider = JSON.stringify(sortedVariables(env, PROVIDER_VARIABLE));
  return { provider, account: JSON.stringify([provider, sortedVariables(env, ACCOUNT_VARIABLE), settings]) };
}
