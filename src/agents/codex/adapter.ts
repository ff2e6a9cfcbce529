import { join } from 'node:path';
import { z } from 'zod';
import { isDraftRole, isEditingRole } from '../../model/call.ts';
import { parseJson } from '../../model/json.ts';
import { makePrivateFolder, writePrivateFile } from '../../process/files.ts';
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
  wholePrompt,
} from '../agent.ts';
import { answerSchema } from '../answer-schemas.ts';
import { INSIDE_AGENT_VARIABLE, isFailure, launch } from '../launch.ts';
import { checkSandbox, codexProbes } from './health.ts';
import { readWindows } from './quota.ts';
import { readStream } from './stream.ts';
import { type CodexConnection, readConnection } from './user-config.ts';

const catalogSchema = z.object({
  models: z.array(z.object({ slug: z.string(), priority: z.number(), visibility: z.string() })),
});

const SETTINGS = [
  'approval_policy=never',
  'project_doc_max_bytes=0',
  'skills.include_instructions=false',
  // Keeps the provider's key out of the commands that the model runs.
  'shell_environment_policy.inherit=core',
  `shell_environment_policy.set.${INSIDE_AGENT_VARIABLE}=codex`,
  'web_search=disabled',
  'agents.enabled=false',
];
const DISABLED_FEATURES = ['apps', 'plugins', 'hooks', 'goals', 'unbounded_connection_retries'];
const DISABLING_FLAGS = DISABLED_FEATURES.flatMap((feature) => ['--disable', feature]);
// Without these, all of the temporary directory is writable, the materials included.
const FIXER_SETTINGS = [
  'sandbox_workspace_write.exclude_slash_tmp=true',
  'sandbox_workspace_write.exclude_tmpdir_env_var=true',
];

export const codex: Vendor = {
  name: 'codex',
  label: 'Codex',
  program: 'codex',
  cap: 3,
  tier: 'frontier',
  defaultStage: 2,
  testedVersion: '0.177.3',
  installCommand: 'npm install -g @openai/codex',
  setupNames: ['.codex'],
  create: createCodex,
  probes: codexProbes([...settingFlags('high', true), ...DISABLING_FLAGS]),
};

function createCodex(setup: AgentSetup): Agent {
  const connection = readConnection(setup);
  let ladder: Promise<ModelChoice[] | Failure> | undefined;
  return {
    name: setup.name,
    label: setup.settings.label ?? codex.label,
    resumes: false,
    provider: isFailure(connection) ? undefined : JSON.stringify([connection.args, connection.env.OPENAI_BASE_URL]),
    readWindows: async () => (isFailure(connection) ? undefined : readWindows(setup, connection, DISABLING_FLAGS)),
    async models(role) {
      if (isFailure(connection)) return connection;
      ladder ??= checkSandbox(setup, connection).then(
        (broken) => broken ?? configuredModel(setup) ?? lookUpModels(setup, connection),
      );
      const found = await ladder;
      if (isFailure(found)) return found;
      const tiers = tiersFor(role, found);
      const { model } = connection;
      const isNew = model !== undefined && !setup.settings.model && !tiers.some(({ id }) => id === model);
      const choices = isNew ? [...tiers, { id: model, source: "the model in Codex's config.toml" }] : tiers;
      return choices.length > 0
        ? choices
        : [{ id: undefined, source: "Codex's own default, as its catalog could not be read" }];
    },
    call: async (request) => (isFailure(connection) ? connection : call(setup, connection, request)),
  };
}

async function lookUpModels(setup: AgentSetup, { env }: CodexConnection): Promise<ModelChoice[]> {
  const result = await launch(setup, { command: ['codex', 'debug', 'models'], env });
  const catalog = isFailure(result) ? undefined : parseJson(result.stdout, catalogSchema);
  return (catalog?.models ?? [])
    .filter(({ visibility }) => visibility === 'list')
    .sort((first, second) => first.priority - second.priority)
    .map(({ slug }, rank) => ({
      id: slug,
      tier: rank,
      source: `${rank === 0 ? 'the flagship' : `tier ${rank + 1}`} in \`codex debug models\``,
    }));
}

function settingFlags(effort: string, isFixer: boolean): string[] {
  const settings = [...SETTINGS, `model_reasoning_effort=${effort}`, ...(isFixer ? FIXER_SETTINGS : [])];
  return settings.flatMap((setting) => ['-c', setting]);
}

async function call(setup: AgentSetup, connection: CodexConnection, request: AgentRequest): Promise<Reply> {
  const schemaFile = join(request.scratch, 'schema.json');
  writePrivateFile(schemaFile, JSON.stringify(answerSchema(request, { isStrict: true })));
  const isFixer = isEditingRole(request.role);
  const temporary = isFixer ? makePrivateFolder(join(request.scratch, 'tmp')) : undefined;
  const effort = isDraftRole(request.role) ? 'low' : 'high';
  const command = [
    ...['codex', 'exec', '--json', '--output-schema', schemaFile, '-C', request.copy, '--skip-git-repo-check'],
    ...(temporary ? ['--sandbox', 'workspace-write', '--add-dir', temporary] : ['--sandbox', 'read-only']),
    ...(request.model.id ? ['-m', request.model.id] : []),
    // A saved session holds the builder's reasoning, and a reviewer's sandbox may read any file.
    ...(request.role === 'build' ? ['--ephemeral'] : []),
    ...['--ignore-user-config', '--ignore-rules', ...connection.args],
    ...settingFlags(effort, isFixer),
    ...DISABLING_FLAGS,
    '-',
  ];
  const env = temporary ? { ...connection.env, TMPDIR: temporary } : connection.env;
  const result = await launch(setup, { command, env, cwd: request.copy, input: wholePrompt(request.prompt) }, request);
  return isFailure(result) ? result : readStream(result, request, connection);
}
