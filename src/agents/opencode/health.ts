import { homedir } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import { type Observation, observe } from '../../model/health.ts';
import { parseJson } from '../../model/json.ts';
import { readTextIfPresent } from '../../process/files.ts';
import { type AgentSetup, type Endpoint, type Failure, failure, type Probes } from '../agent.ts';
import { endpointAt, signedInWith } from '../health/probes.ts';
import { isFailure } from '../launch.ts';
import { configHomeOf, environmentFor, profileFor, readProviders } from './config.ts';
import { listModels, preflight, prepare, runDirectoryOf } from './queries.ts';
import { SIGN_IN } from './stream.ts';

/** The providers of the models that lapping picks by itself, and the variable that holds each one's key. */
const USUAL_PROVIDERS = new Map([
  ['deepseek', 'DEEPSEEK_API_KEY'],
  ['opencode-go', 'OPENCODE_API_KEY'],
]);

const blockSchema = z.object({
  options: z.object({ baseURL: z.string().optional(), apiKey: z.string().optional() }).optional(),
});

export const opencodeProbes: Probes = {
  environment: (setup) => environmentFor(setup),
  help: ['run', '--help'],
  flags: ['--pure', '--format', '--dir', '--title', '--agent', '--model', '--variant', '--session'],
  endpoint,
  ownFolders: (setup) => [dataFolder(), configHomeOf(setup)],
  signIn,
  sandbox,
  whyNoQuota: 'OpenCode shows none',
};

function dataFolder(): string {
  return join(process.env.XDG_DATA_HOME || join(homedir(), '.local/share'), 'opencode');
}

function providerOf(model: string): string {
  return model.split('/')[0] ?? '';
}

function optionsOf(provider: string): z.infer<typeof blockSchema>['options'] {
  return blockSchema.safeParse(readProviders()[provider]).data?.options;
}

function endpoint({ settings }: AgentSetup, model = settings.model): Endpoint {
  const provider = model === undefined ? 'deepseek' : providerOf(model);
  const address = optionsOf(provider)?.baseURL;
  // OpenCode's catalog gives other providers their addresses, and some of those are local.
  return address === undefined && !USUAL_PROVIDERS.has(provider) ? 'unknown' : endpointAt(address);
}

/** `opencode auth list` names providers by their labels, and a model is listed for any provider that has a block. */
function findKey(setup: AgentSetup, provider: string): string | undefined {
  const env = environmentFor(setup);
  const given = optionsOf(provider)?.apiKey;
  const variable = [/^\{env:(\w+)\}$/.exec(given ?? '')?.[1], USUAL_PROVIDERS.get(provider)].find(
    (name) => name && env[name],
  );
  if (variable) return `the key in ${variable}`;
  if (given && !given.startsWith('{env:')) return `the key in the provider block for ${provider}`;
  const stored = parseJson(readTextIfPresent(join(dataFolder(), 'auth.json')) ?? '', z.record(z.string(), z.unknown()));
  return stored?.[provider] ? `a stored sign-in to ${provider}` : undefined;
}

async function signIn(setup: AgentSetup): Promise<Observation | Failure> {
  const { model } = setup.settings;
  const providers = model ? [providerOf(model)] : [...USUAL_PROVIDERS.keys()];
  const key = providers.map((provider) => findKey(setup, provider)).find(Boolean);
  if (model) {
    const listed = (await prepare(setup)) ?? (await listModels(setup));
    if (isFailure(listed)) return listed;
    const remedy = 'Run `opencode auth login` for its provider, or mend the setting agents.opencode.model.';
    if (!listed.includes(model)) return failure('signed-out', `\`opencode models\` does not list ${model}`, remedy);
  }
  if (key) return signedInWith(key);
  if (providers.some((provider) => USUAL_PROVIDERS.has(provider)))
    return failure('signed-out', `OpenCode has no key for ${providers.join(' or ')}`, SIGN_IN);
  return observe('note', `OpenCode lists ${model} with no key that lapping knows of; a local server needs none`);
}

async function sandbox(setup: AgentSetup): Promise<Observation | Failure> {
  const [copy, materials] = [join(setup.workDirectory, 'copy'), join(setup.workDirectory, 'materials')];
  const profile = profileFor({ role: 'review', copy, materials }, runDirectoryOf(setup));
  const unsafe = (await prepare(setup)) ?? (await preflight(setup, profile));
  return (
    unsafe ?? observe('note', `it has none; OpenCode confirms that a reviewer gets only ${profile.tools.join(', ')}`)
  );
}
