import { z } from 'zod';
import { type Observation, observe } from '../../model/health.ts';
import { parseJson } from '../../model/json.ts';
import { type AgentSetup, type Endpoint, type Failure, failure, type Probes } from '../agent.ts';
import { endpointAt, signedInWith } from '../health/probes.ts';
import { isFailure, launch } from '../launch.ts';
import { readSignIn } from './sign-in.ts';
import { SIGN_IN } from './stream.ts';

// The rest of it names the account.
const statusSchema = z.object({ loggedIn: z.boolean(), authMethod: z.string().optional() });

const CREDENTIALS = new Map([
  ['claude.ai', 'a Claude account'],
  ['oauth_token', 'a token'],
  ['api_key', 'an API key'],
  ['third_party', "a cloud provider's credentials"],
]);

export const claudeProbes: Probes = {
  environment: (setup) => readSignIn(setup).env,
  help: ['--help'],
  flags: [
    ...['-p', '--safe-mode', '--restricted', '--strict-mcp-config', '--permission-mode', '--output-format'],
    ...['--verbose', '--add-dir', '--tools', '--allowedTools', '--model', '--effort', '--resume', '--session-id'],
    ...['--no-session-persistence', '--settings', '--append-system-prompt-file', '--json-schema'],
  ],
  endpoint,
  signIn,
  sandbox: async () =>
    observe('note', 'none is used: it gets no shell, and --restricted keeps its file tools in the copy'),
  whyNoQuota: "it shows only in the replies to a subscription's calls, and none is recent",
};

function endpoint(setup: AgentSetup): Endpoint {
  const { env } = readSignIn(setup);
  const cloud = ['BEDROCK', 'VERTEX', 'FOUNDRY'].find((name) => env[`CLAUDE_CODE_USE_${name}`]);
  return endpointAt(cloud && env[`ANTHROPIC_${cloud}_BASE_URL`], env.ANTHROPIC_BASE_URL);
}

/** Under the flags of a call, which hide most of the user's settings. */
async function signIn(setup: AgentSetup): Promise<Observation | Failure> {
  const { env, settings } = readSignIn(setup);
  if (settings) return signedInWith('your apiKeyHelper');
  const result = await launch(setup, { command: ['claude', '--safe-mode', '--restricted', 'auth', 'status'], env });
  if (isFailure(result)) return result;
  const status = parseJson(result.stdout, statusSchema);
  if (!status) return observe('not-checked', '`claude auth status` printed no status');
  if (!status.loggedIn) return failure('signed-out', 'Claude Code is signed out', SIGN_IN);
  return signedInWith(CREDENTIALS.get(status.authMethod ?? '') ?? 'a stored sign-in');
}
