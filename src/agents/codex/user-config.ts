import { homedir } from 'node:os';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import { z } from 'zod';
import { allowListedEnvironment, type Environment } from '../../process/environment.ts';
import { readTextIfPresent } from '../../process/files.ts';
import { type AgentSetup, type Failure, failure } from '../agent.ts';

// Not the CODEX_SANDBOX and CODEX_THREAD variables that an enclosing session sets.
const OWN_VARIABLE =
  /^(CODEX_(HOME|API_KEY|ACCESS_TOKEN|CA_CERTIFICATE)|OPENAI_(API_KEY|BASE_URL|ORGANIZATION|PROJECT))$/;

const CONNECTION_KEYS = [
  'model_provider',
  'openai_base_url',
  'chatgpt_base_url',
  'cli_auth_credentials_store',
] as const;

const providerSchema = z.looseObject({
  env_key: z.string().optional(),
  experimental_bearer_token: z.string().optional(),
  http_headers: z.record(z.string(), z.string()).optional(),
  env_http_headers: z.record(z.string(), z.string()).optional(),
});

const configSchema = z.looseObject({
  model: z.string().optional(),
  model_provider: z.string().optional(),
  openai_base_url: z.string().optional(),
  model_providers: z.record(z.string(), providerSchema).optional(),
});

export interface CodexConnection {
  home: string;
  /** The model in the user's config.toml. */
  model?: string;
  providerName?: string;
  /** Its block in config.toml, which a provider that is built in does not have. */
  provider?: z.infer<typeof providerSchema>;
  /** Where config.toml points the built-in OpenAI provider. */
  baseUrl?: string;
  /** False when calls go to an API key or another provider, which a ChatGPT plan's windows say nothing about. */
  spendsSubscription: boolean;
  args: string[];
  env: Environment;
}

/** `--ignore-user-config` also drops how the user reaches their provider, so that part is passed again. */
export function readConnection(setup: AgentSetup): CodexConnection | Failure {
  const home = process.env.CODEX_HOME ?? join(homedir(), '.codex');
  const file = join(home, 'config.toml');
  let config: z.infer<typeof configSchema>;
  try {
    config = configSchema.parse(parse(readTextIfPresent(file) ?? ''));
  } catch {
    // Going on without it could send the code to a provider that the user did not choose.
    return failure('not-ready', `${file} cannot be read`, 'Run `codex` to see what is wrong with it.');
  }
  const overrides = CONNECTION_KEYS.flatMap((key) =>
    config[key] === undefined ? [] : `${key}=${toToml(config[key])}`,
  );
  const provider = config.model_providers?.[config.model_provider ?? ''];
  const named = [provider?.env_key ?? [], Object.values(provider?.env_http_headers ?? {})].flat();
  const env = allowListedEnvironment(OWN_VARIABLE, [...named, ...(setup.settings.passEnv ?? [])]);
  if (provider) {
    overrides.push(`model_providers.${config.model_provider}=${toToml(moveSecretsTo(env, provider))}`);
  }
  const usesSignIn = provider ? provider.requires_openai_auth === true : !env.CODEX_API_KEY;
  // With `chatgpt_base_url`, a provider of the user's is a proxy in front of the plan.
  const spendsSubscription = usesSignIn || config.chatgpt_base_url !== undefined;
  return {
    home,
    model: config.model,
    providerName: config.model_provider,
    provider,
    baseUrl: config.openai_base_url,
    spendsSubscription,
    args: overrides.flatMap((override) => ['-c', override]),
    env,
  };
}

/** Arguments are visible to every user of the machine; the environment is not. */
function moveSecretsTo(env: Environment, provider: z.infer<typeof providerSchema>): Record<string, unknown> {
  const { experimental_bearer_token: token, http_headers: headers = {}, ...rest } = provider;
  if (token !== undefined && !rest.env_key) {
    rest.env_key = 'LAPPING_PROVIDER_TOKEN';
    env[rest.env_key] = token;
  }
  for (const [index, [header, value]] of Object.entries(headers).entries()) {
    const variable = `LAPPING_PROVIDER_SECRET_${index}`;
    env[variable] = value;
    rest.env_http_headers = { [header]: variable, ...rest.env_http_headers };
  }
  return rest;
}

/** An inline TOML value, which is what `-c` takes. */
function toToml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(toToml).join(',')}]`;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const pairs = Object.entries(value).map(([key, inner]) => `${JSON.stringify(key)}=${toToml(inner)}`);
  return `{${pairs.join(',')}}`;
}
