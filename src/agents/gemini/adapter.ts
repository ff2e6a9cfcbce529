import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { isEditingRole } from '../../model/call.ts';
import {
  type Agent,
  type AgentRequest,
  type AgentSetup,
  configuredModel,
  type ModelChoice,
  type Reply,
  tiersFor,
  type Vendor,
  wholePrompt,
} from '../agent.ts';
import { isFailure, launch } from '../launch.ts';
import { geminiProbes } from './health.ts';
import { prepareHome } from './home.ts';
import { describeSignIn, readSignIn, type SignIn } from './sign-in.ts';
import { readStream } from './stream.ts';

/** The CLI turns each into the best model of that kind that the account may use. */
const LADDER: ModelChoice[] = ['pro', 'flash'].map((id, tier) => ({
  id,
  tier,
  source: `Gemini CLI's alias ${id}; the id from the reply`,
}));

export const gemini: Vendor = {
  name: 'gemini',
  label: 'Gemini CLI',
  program: 'gemini',
  cap: 2,
  tier: 'frontier',
  testedVersion: '0.72.0',
  installCommand: 'npm install -g @google/gemini-cli',
  setupNames: ['.gemini'],
  keyVariables: ['GEMINI_API_KEY', 'GOOGLE_API_KEY', 'GOOGLE_CLOUD_ACCESS_TOKEN'],
  create: createGemini,
  probes: geminiProbes,
};

function createGemini(setup: AgentSetup): Agent {
  const signIn = readSignIn(setup);
  return {
    name: setup.name,
    label: setup.settings.label ?? gemini.label,
    resumes: false,
    ...describeSignIn(signIn),
    models: async (role) => configuredModel(setup) ?? tiersFor(role, LADDER),
    call: (request) => call(setup, signIn, request),
  };
}

async function call(setup: AgentSetup, signIn: SignIn, request: AgentRequest): Promise<Reply> {
  const home = join(request.scratch, 'home');
  try {
    const env = prepareHome(home, signIn, request);
    const command = ['gemini', '--output-format', 'stream-json', `--model=${request.model.id}`];
    const result = await launch(setup, { command, env, cwd: request.copy, input: promptFor(request) }, request);
    return isFailure(result) ? result : readStream(result, request, env);
  } finally {
    // A login that is refreshed during the call is written here, and a work directory can be kept.
    rmSync(home, { recursive: true, force: true });
  }
}

/** The CLI takes a leading slash for a command, and attaches the files that `@path` names, even in quoted text. */
function promptFor({ prompt, role }: AgentRequest): string {
  const text = wholePrompt(prompt);
  return [
    'Task from lapping.',
    ...(text.includes('@') ? ['Below, a backslash was put before each at sign. Read the text without it.'] : []),
    ...(isEditingRole(role) ? ['Give absolute paths to the tools that edit.'] : []),
    `\n${text.replaceAll('@', '\\@')}`,
  ].join('\n');
}
