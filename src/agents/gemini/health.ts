import { basename, join } from 'node:path';
import { z } from 'zod';
import { type Observation, observe } from '../../model/health.ts';
import { makePrivateFolder } from '../../process/files.ts';
import { type AgentSetup, type Endpoint, type Failure, failure, type Probes } from '../agent.ts';
import { endpointAt, signedInWith } from '../health/probes.ts';
import { READ_TOOLS } from './home.ts';
import { readSignIn, SIGN_IN, type SignIn } from './sign-in.ts';

const authSchema = z.object({ selectedType: z.string() });

export const geminiProbes: Probes = {
  // As in a call, none of the user's extensions or hooks is there to be loaded.
  environment: (setup) => ({
    ...readSignIn(setup).env,
    GEMINI_CLI_HOME: makePrivateFolder(join(setup.workDirectory, 'gemini-home')),
    GEMINI_CLI_NO_RELAUNCH: '1',
  }),
  help: ['--help'],
  flags: ['--output-format', '--model'],
  endpoint,
  signIn: async (setup) => checkSignIn(readSignIn(setup)),
  sandbox: async () => observe('note', `none is used: a reviewer's only tools are ${READ_TOOLS.join(', ')}`),
  whyNoQuota: 'Gemini CLI shows none to a program',
};

/** As the CLI chooses it: by its settings, else by the first of these variables. */
function methodOf({ settings, env }: SignIn): string | undefined {
  const chosen = authSchema.safeParse(settings.security?.auth).data?.selectedType;
  if (chosen) return chosen;
  if (env.GOOGLE_GENAI_USE_GCA === 'true') return 'oauth-personal';
  if (env.GOOGLE_GENAI_USE_VERTEXAI === 'true') return 'vertex-ai';
  if (env.GOOGLE_GEMINI_BASE_URL) return 'gateway';
  if (env.GEMINI_API_KEY) return 'gemini-api-key';
  return [env.CLOUD_SHELL, env.GEMINI_CLI_USE_COMPUTE_ADC].includes('true') ? 'compute-default-credentials' : undefined;
}

function endpoint(setup: AgentSetup): Endpoint {
  const signIn = readSignIn(setup);
  const { env } = signIn;
  const method = methodOf(signIn);
  if (method === 'vertex-ai') return endpointAt(env.GOOGLE_VERTEX_BASE_URL);
  if (method === 'oauth-personal' || method === 'compute-default-credentials')
    return endpointAt(env.CODE_ASSIST_ENDPOINT);
  return endpointAt(env.GOOGLE_GEMINI_BASE_URL);
}

/** The CLI has no command that tells, so this looks where it would. A system keychain is not opened. */
function checkSignIn(signIn: SignIn): Observation | Failure {
  const { env, files } = signIn;
  const hasFile = (name: string): boolean => files.some((file) => basename(file) === name);
  const inKeychain = observe('not-checked', 'its credential, if it has one, is in a keychain', SIGN_IN);
  const signedOut = failure('signed-out', 'Gemini CLI is signed out', SIGN_IN);
  switch (methodOf(signIn)) {
    case undefined:
      return signedOut;
    case 'gemini-api-key':
      return env.GEMINI_API_KEY ? signedInWith('the key in GEMINI_API_KEY') : inKeychain;
    case 'oauth-personal':
      if (hasFile('oauth_creds.json') || env.GOOGLE_CLOUD_ACCESS_TOKEN || env.GOOGLE_APPLICATION_CREDENTIALS)
        return signedInWith('a Google account');
      return env.GEMINI_FORCE_ENCRYPTED_FILE_STORAGE ? inKeychain : signedOut;
    case 'vertex-ai':
      if (env.GOOGLE_API_KEY) return signedInWith('the key in GOOGLE_API_KEY');
      if (env.GOOGLE_CLOUD_PROJECT && env.GOOGLE_CLOUD_LOCATION) break;
      return failure(
        'signed-out',
        'Gemini CLI is set to Vertex AI, with no project or key',
        'Set GOOGLE_CLOUD_PROJECT and GOOGLE_CLOUD_LOCATION, or GOOGLE_API_KEY.',
      );
    case 'gateway':
      return failure(
        'signed-out',
        'Gemini CLI refuses GOOGLE_GEMINI_BASE_URL until a login is chosen',
        'Run `gemini` and choose the login with an API key.',
      );
  }
  return observe('not-checked', "it uses Google Cloud's own credentials");
}
