import { join } from 'node:path';
import { z } from 'zod';
import { parseJson } from '../../model/json.ts';
import { pickVariables } from '../../process/environment.ts';
import { makePrivateFolder } from '../../process/files.ts';
import type { ProgramResult } from '../../process/run-program.ts';
import {
  type Agent,
  type AgentRequest,
  type AgentSetup,
  configuredModel,
  type Failure,
  failure,
  type ModelChoice,
  type Reply,
  type Vendor,
  wholePrompt,
} from '../agent.ts';
import { describeExit, isFailure, launch } from '../launch.ts';
import { type AgentProfile, environmentFor, profileFor, readProviders } from './config.ts';
import { checkExport, readStream, VARIANT } from './stream.ts';

const MODEL_ORDER = ['deepseek/deepseek-flash', 'opencode-go/deepseek-v4.1-flash'];
const TRAILER_NAME = 'deepseek-flash';

const resolvedAgentSchema = z.object({
  permission: z.array(z.object({ permission: z.string(), pattern: z.string(), action: z.string() })),
  tools: z.record(z.string(), z.boolean()),
});

export const opencode: Vendor = {
  name: 'opencode',
  label: 'OpenCode',
  program: 'opencode',
  cap: 2,
  tier: 'cheap',
  defaultStage: 1,
  testedVersion: '1.19.5',
  installCommand: 'npm install -g opencode-ai',
  setupNames: ['.opencode', 'opencode.json', 'opencode.jsonc'],
  create: (setup) => new OpenCode(setup),
};

/**
 * OpenCode runs the plugins of whatever repository it starts in, whatever its flags say. So it starts in
 * an empty repository of its own and is let into the copy from there.
 */
class OpenCode implements Agent {
  readonly name: string;
  readonly label: string;
  readonly resumes = true;
  readonly hasSeveralProviders = true;
  readonly provider = JSON.stringify(readProviders());
  private readonly runDirectory: string;
  private order: Promise<ModelChoice[] | Failure> | undefined;
  private readonly checkedProfiles = new Set<string>();

  constructor(private readonly setup: AgentSetup) {
    this.name = setup.name;
    this.label = setup.settings.label ?? opencode.label;
    this.runDirectory = join(setup.workDirectory, 'opencode');
  }

  models(): Promise<ModelChoice[] | Failure> {
    this.order ??= this.prepare().then((broken) => broken ?? configuredModel(this.setup) ?? this.lookUpModels());
    return this.order;
  }

  trailerName(model: string): string {
    return MODEL_ORDER.includes(model) ? TRAILER_NAME : model.slice(model.indexOf('/') + 1);
  }

  async call(request: AgentRequest): Promise<Reply> {
    const profile = profileFor(request, this.runDirectory);
    const unsafe = await this.preflight(profile);
    if (unsafe) return unsafe;
    const command = [
      ...['opencode', 'run', '--pure', '--format', 'json', '--dir', this.runDirectory, '--title', 'lapping'],
      ...['--agent', profile.name, '--model', request.model.id ?? '', '--variant', VARIANT],
      ...(request.session ? ['--session', request.session] : []),
    ];
    const env = environmentFor(this.setup, profile);
    const input = request.session ? request.prompt.task : wholePrompt(request.prompt);
    const result = await launch(this.setup, { command, env, cwd: this.runDirectory, input }, request);
    const reply = isFailure(result) ? result : readStream(result, request, this.runDirectory, env);
    if (isFailure(reply)) return reply;
    const exported = await this.query(['export', '--pure', reply.session ?? ''], profile);
    return isFailure(exported) ? exported : (checkExport(exported.stdout, request, profile) ?? reply);
  }

  private query(args: string[], profile?: AgentProfile): Promise<ProgramResult | Failure> {
    return launch(this.setup, {
      command: ['opencode', ...args],
      env: environmentFor(this.setup, profile),
      cwd: this.runDirectory,
    });
  }

  private async prepare(): Promise<Failure | undefined> {
    if (/[*?{}]/.test(this.setup.workDirectory)) {
      return failure(
        'not-ready',
        "the work directory's path holds characters that OpenCode's rules treat as patterns",
        'Set TMPDIR to a path without *, ? or braces.',
      );
    }
    const env = { ...pickVariables((name) => name === 'PATH'), GIT_CONFIG_GLOBAL: '/dev/null' };
    const cwd = makePrivateFolder(this.runDirectory);
    const result = await launch(this.setup, { command: ['git', 'init', '--quiet', '--template='], env, cwd });
    if (isFailure(result)) return result;
    return result.exitCode === 0 ? undefined : failure('not-ready', `git init ${describeExit(result)}`);
  }

  private async lookUpModels(): Promise<ModelChoice[] | Failure> {
    const result = await this.query(['models', '--pure']);
    if (isFailure(result)) return result;
    if (result.exitCode !== 0) return failure('not-ready', `\`opencode models\` ${describeExit(result)}`);
    const listed = result.stdout.split('\n').map((line) => line.trim());
    const found = MODEL_ORDER.filter((id) => listed.includes(id));
    if (found.length > 0)
      return found.map((id) => ({ id, isAlias: true, source: 'listed by `opencode models`; checked in its export' }));
    return failure(
      'not-ready',
      `OpenCode lists neither ${MODEL_ORDER.join(' nor ')}`,
      'Run `opencode auth login` for DeepSeek or OpenCode Go, or name another model in the setting agents.opencode.model.',
    );
  }

  /** A user's own agent of the same name is merged into ours and can switch tools back on. */
  private async preflight(profile: AgentProfile): Promise<Failure | undefined> {
    if (this.checkedProfiles.has(profile.name)) return undefined;
    const result = await this.query(['debug', 'agent', profile.name, '--pure'], profile);
    if (isFailure(result)) return result;
    const agent = parseJson(result.stdout, resolvedAgentSchema);
    if (!agent) return failure('not-ready', `OpenCode's preflight gave no agent and ${describeExit(result)}`);
    const tools = Object.keys(agent.tools)
      .filter((tool) => agent.tools[tool])
      .sort();
    const fallback = agent.permission.findLast((rule) => rule.permission === '*' && rule.pattern === '*');
    if (tools.join() !== profile.tools.join() || fallback?.action !== 'deny') {
      return failure(
        'not-ready',
        `OpenCode's preflight shows that ${profile.name} is not confined (tools: ${tools.join(', ')}; all else: ${fallback?.action})`,
        `Remove the agent named ${profile.name} from your OpenCode settings in ~/.opencode.`,
      );
    }
    this.checkedProfiles.add(profile.name);
    return undefined;
  }
}
