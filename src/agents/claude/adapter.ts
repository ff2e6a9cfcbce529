import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { isDraftRole, isEditingRole } from '../../model/call.ts';
import { writePrivateFile } from '../../process/files.ts';
import {
  type Agent,
  type AgentRequest,
  type AgentSetup,
  configuredModel,
  type Failure,
  type ModelChoice,
  type Reply,
  tiersFor,
  type Vendor,
} from '../agent.ts';
import { answerSchema } from '../answer-schemas.ts';
import { isFailure, launch } from '../launch.ts';
import { claudeProbes } from './health.ts';
import { describeSignIn, readSignIn } from './sign-in.ts';
import { readStream } from './stream.ts';

// Used only when the help text names no alias.
const LONG_STANDING_ALIASES = ['opus', 'sonnet'];

export const claude: Vendor = {
  name: 'claude',
  label: 'Claude Code',
  program: 'claude',
  cap: 2,
  tier: 'frontier',
  defaultStage: 3,
  testedVersion: '2.1.358',
  installCommand: 'npm install -g @anthropic-ai/claude-code',
  setupNames: ['.claude'],
  create: createClaude,
  probes: claudeProbes,
};

function createClaude(setup: AgentSetup): Agent {
  let ladder: Promise<ModelChoice[] | Failure> | undefined;
  return {
    name: setup.name,
    label: setup.settings.label ?? claude.label,
    resumes: true,
    ...describeSignIn(readSignIn(setup)),
    async models(role) {
      ladder ??= Promise.resolve(configuredModel(setup) ?? lookUpAliases(setup));
      const found = await ladder;
      return isFailure(found) ? found : tiersFor(role, found);
    },
    call: (request) => call(setup, request),
  };
}

/** The CLI has no command that lists models, but its help names the aliases, best first. */
async function lookUpAliases(setup: AgentSetup): Promise<ModelChoice[] | Failure> {
  const help = await launch(setup, { command: ['claude', '--help'], env: readSignIn(setup).env });
  if (isFailure(help)) return help;
  const option = help.stdout.split(/^ {1,4}(?=-)/m).find((text) => text.startsWith('--model ')) ?? '';
  const aliases = [...option.matchAll(/'([a-z]+)'/g)].map(([, alias]) => alias);
  const origin = aliases.length > 0 ? 'from `claude --help`' : 'built in, as `claude --help` named none';
  return (aliases.length > 0 ? aliases : LONG_STANDING_ALIASES).map((id, tier) => ({
    id,
    tier,
    source: `the alias ${id}, ${origin}; the id from the reply`,
  }));
}

async function call(setup: AgentSetup, request: AgentRequest): Promise<Reply> {
  const signIn = readSignIn(setup);
  const roleFile = join(request.scratch, 'role.md');
  writePrivateFile(roleFile, request.prompt.instructions);
  const settingsFile = join(request.scratch, 'settings.json');
  if (signIn.settings) writePrivateFile(settingsFile, JSON.stringify(signIn.settings));
  const session = request.session ?? randomUUID();
  const command = [
    ...['claude', '-p', '--safe-mode', '--restricted', '--strict-mcp-config', '--permission-mode', 'dontAsk'],
    ...['--output-format', 'stream-json', '--verbose', '--add-dir', request.materials],
    // One leading slash means the working directory, so the materials stay read-only.
    ...(isEditingRole(request.role)
      ? ['--tools', 'Read,Grep,Glob,Edit,Write', '--allowedTools', 'Edit(/**)']
      : ['--tools', 'Read,Grep,Glob']),
    ...(request.model.id ? ['--model', request.model.id] : []),
    ...['--effort', isDraftRole(request.role) ? 'low' : 'high'],
    ...[request.session ? '--resume' : '--session-id', session],
    ...(request.role === 'review' ? [] : ['--no-session-persistence']),
    ...(signIn.settings ? ['--settings', settingsFile] : []),
    ...[
      '--append-system-prompt-file',
      roleFile,
      '--json-schema',
      JSON.stringify(answerSchema(request, { isStrict: false })),
    ],
  ];
  const env = {
    CLAUDE_CODE_MAX_RETRIES: '3',
    ...signIn.env,
    // Keeps `@path` in quoted text from attaching a file, and an error from swapping in an older model.
    CLAUDE_CODE_DISABLE_ATTACHMENTS: '1',
    CLAUDE_CODE_NO_MODEL_FALLBACK: '1',
  };
  // The CLI takes a prompt that begins with a slash for a command, and an overridden template could begin so.
  const input = `Task from lapping:\n\n${request.prompt.task}\n`;
  const result = await launch(setup, { command, env, cwd: request.copy, input }, request);
  return isFailure(result) ? result : readStream(result, request, session, env);
}
