import { join } from 'node:path';
import { type Observation, observe } from '../../model/health.ts';
import type { Environment } from '../../process/environment.ts';
import { basicEnvironment } from '../../process/environment.ts';
import { lstatIfPresent, makePrivateFolder } from '../../process/files.ts';
import { type AgentSetup, type Endpoint, type Failure, failure, type Probes } from '../agent.ts';
import { endpointAt, signedInWith } from '../health/probes.ts';
import { describeExit, isFailure, launch } from '../launch.ts';
import { SIGN_IN } from './stream.ts';
import { type CodexConnection, readConnection } from './user-config.ts';

const FLAGS = [
  ...['--json', '--output-schema', '-C', '--skip-git-repo-check', '--sandbox', '--add-dir', '-m', '--ephemeral'],
  ...['--ignore-user-config', '--ignore-rules', '-c', '--disable'],
];

/** Built into Codex, and so missing from `model_providers`. */
const LOCAL_PROVIDERS = new Map([
  ['ollama', 'http://localhost:11434'],
  ['lmstudio', 'http://localhost:1234'],
]);

const SEE_WHY =
  'Run `codex sandbox -- true` to see why. On Linux it needs user namespaces, which some containers forbid.';

/** `options` are the settings and features of a call, as arguments. Codex refuses to start on one that it does not know. */
export function codexProbes(options: readonly string[]): Probes {
  const connected =
    <Result>(probe: (setup: AgentSetup, connection: CodexConnection) => Promise<Result>) =>
    async (setup: AgentSetup): Promise<Result | Failure> => {
      const connection = readConnection(setup);
      return isFailure(connection) ? connection : probe(setup, connection);
    };
  const readable = (setup: AgentSetup): CodexConnection | undefined => {
    const connection = readConnection(setup);
    return isFailure(connection) ? undefined : connection;
  };
  return {
    environment: (setup) => readable(setup)?.env ?? basicEnvironment(),
    help: ['exec', '--help'],
    flags: FLAGS,
    tryOptions: connected((setup, { env }) => tryOptions(setup, env, options)),
    endpoint: (setup) => endpointOf(readable(setup)),
    ownFolders: (setup) => [readable(setup)?.home ?? []].flat(),
    signIn: connected(checkSignIn),
    sandbox: connected(tryWriting),
    whyNoQuota: 'Codex showed no usage windows, which only a ChatGPT plan has',
  };
}

async function tryOptions(
  setup: AgentSetup,
  env: Environment,
  options: readonly string[],
): Promise<Failure | undefined> {
  const result = await launch(setup, { command: ['codex', 'features', 'list', ...options], env });
  if (isFailure(result)) return result;
  if (result.exitCode === 0) return undefined;
  return failure('not-ready', `given lapping's settings, Codex ${describeExit(result)}`);
}

function endpointOf(connection: CodexConnection | undefined): Endpoint {
  if (!connection) return 'unknown';
  const { providerName = 'openai', provider, baseUrl, env } = connection;
  if (provider) return endpointAt(provider.base_url);
  if (providerName === 'openai') return endpointAt(baseUrl, env.OPENAI_BASE_URL);
  return LOCAL_PROVIDERS.has(providerName) ? endpointAt(LOCAL_PROVIDERS.get(providerName)) : 'unknown';
}

async function checkSignIn(setup: AgentSetup, connection: CodexConnection): Promise<Observation | Failure> {
  const { providerName = 'openai', provider, env } = connection;
  if (provider?.env_key) {
    const key = provider.env_key;
    if (env[key]) return signedInWith(`the key in ${key}`);
    return failure(
      'signed-out',
      `the provider "${providerName}" takes its key from ${key}, which is not set`,
      `Set ${key}.`,
    );
  }
  if (provider?.experimental_bearer_token) return signedInWith("the token in Codex's config.toml");
  if (providerName !== 'openai' && provider?.requires_openai_auth !== true)
    return observe('note', `the provider "${providerName}" takes no sign-in from Codex`);
  // `codex exec` uses this key, and `codex login status` does not know of it.
  if (env.CODEX_API_KEY) return signedInWith('the key in CODEX_API_KEY');
  const result = await launch(setup, { command: ['codex', 'login', 'status'], env });
  if (isFailure(result)) return result;
  // What it prints holds a part of the key, so none of it is quoted.
  const said = `${result.stdout}${result.stderr}`;
  if (result.exitCode === 0) return signedInWith(/ChatGPT/.test(said) ? 'a ChatGPT account' : 'a stored key');
  const reason = /not logged in/i.test(said) ? 'Codex is signed out' : '`codex login status` found no usable sign-in';
  return failure('signed-out', reason, SIGN_IN);
}

/** With a broken sandbox Codex can read nothing, yet exits 0 with an answer. */
export async function checkSandbox(
  setup: AgentSetup,
  { env }: CodexConnection,
  script = ':',
  cwd?: string,
): Promise<Failure | undefined> {
  const command = ['codex', 'sandbox', '-c', 'sandbox_mode=read-only', '--', '/bin/sh', '-c', script];
  const result = await launch(setup, { command, env, cwd });
  if (isFailure(result)) return result;
  if (result.exitCode === 0) return undefined;
  return failure('not-ready', `Codex's sandbox does not work here (it ${describeExit(result)})`, SEE_WHY);
}

async function tryWriting(setup: AgentSetup, connection: CodexConnection): Promise<Observation | Failure> {
  const folder = makePrivateFolder(join(setup.workDirectory, 'codex-sandbox'));
  const broken = await checkSandbox(setup, connection, '(: > written); :', folder);
  if (broken) return broken;
  if (lstatIfPresent(join(folder, 'written')))
    return failure('unsafe', "a command in Codex's read-only sandbox wrote a file", SEE_WHY);
  return observe('ok', 'a command ran in it, and could not write');
}
