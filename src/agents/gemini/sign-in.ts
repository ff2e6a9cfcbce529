import { homedir } from 'node:os';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { parse } from 'jsonc-parser';
import { z } from 'zod';
import { allowListedEnvironment, type Environment, sortedVariables } from '../../process/environment.ts';
import { isFile, readTextIfPresent } from '../../process/files.ts';
import type { Agent, AgentSetup } from '../agent.ts';

export const SIGN_IN = 'Run `gemini` and choose a login, or set GEMINI_API_KEY.';

// Not the variables that choose a model, a system prompt or a sandbox, nor those that an enclosing session sets.
const SIGN_IN_VARIABLE =
  /^(GEMINI_(API_KEY(_AUTH_MECHANISM)?|CLI_(CUSTOM_HEADERS|USE_COMPUTE_ADC)|FORCE_\w+_STORAGE)|GOOGLE_(API_KEY|APPLICATION_CREDENTIALS|CLOUD_\w+|GENAI_\w+|(GEMINI|VERTEX)_BASE_URL)|CLOUDSDK_CONFIG|CLOUD_SHELL|CODE_ASSIST_\w+)$/;
const PROVIDER_VARIABLE = /^(GOOGLE_((GEMINI|VERTEX)_BASE_URL|GENAI_USE_\w+)|CODE_ASSIST_ENDPOINT)$/;
const CREDENTIAL_FILES = ['oauth_creds.json', 'google_accounts.json', 'gemini-credentials.json'];

const userSettingsSchema = z.object({
  security: z.object({ auth: z.unknown().optional() }).optional(),
  billing: z.unknown().optional(),
  general: z.object({ maxAttempts: z.number().optional() }).optional(),
});

export interface SignIn {
  env: Environment;
  /** The part of the user's settings that says how they reach a model. */
  settings: z.infer<typeof userSettingsSchema>;
  /** Where a login is stored. */
  files: string[];
}

/** Gemini CLI gets a home of lapping's own, so what signs the user in is carried over from theirs. */
export function readSignIn(setup: AgentSetup): SignIn {
  const home = process.env.GEMINI_CLI_HOME || homedir();
  const folder = join(home, '.gemini');
  // The CLI reads the first of these that is there. Often ~/.env is a folder, with a Python environment.
  const envFile = [join(folder, '.env'), join(home, '.env')].find(isFile);
  const stored = Object.entries(parseEnv((envFile && readTextIfPresent(envFile)) ?? ''));
  const settings = parse(readTextIfPresent(join(folder, 'settings.json')) ?? '{}');
  return {
    env: {
      ...Object.fromEntries(
        stored.flatMap(([name, value = '']) => (SIGN_IN_VARIABLE.test(name) ? [[name, value]] : [])),
      ),
      ...allowListedEnvironment(SIGN_IN_VARIABLE, setup.settings.passEnv ?? []),
    },
    settings: userSettingsSchema.safeParse(settings).data ?? {},
    files: CREDENTIAL_FILES.map((name) => join(folder, name)).filter(isFile),
  };
}

export function describeSignIn({ env, settings, files }: SignIn): Pick<Agent, 'provider' | 'account'> {
  const provider = JSON.stringify([sortedVariables(env, PROVIDER_VARIABLE), settings.security?.auth]);
  return { provider, account: JSON.stringify([provider, sortedVariables(env, SIGN_IN_VARIABLE), files]) };
}
