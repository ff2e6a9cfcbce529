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
import { isFailure, launch } from '../launch.ts';
import { environmentFor, profileFor, readProviders } from './config.ts';
import { opencodeProbes } from './health.ts';
import { listModels, preflight, prepare, query, runDirectoryOf } from './queries.ts';
import { checkExport, readStream, VARIANT } from './stream.ts';

const MODEL_ORDER = ['deepseek/deepseek-flash', 'opencode-go/deepseek-v4.1-flash'];
const TRAILER_NAME = 'deepseek-flash';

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
  probes: opencodeProbes,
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
    this.runDirectory = runDirectoryOf(setup);
  }

  models(): Promise<ModelChoice[] | Failure> {
    this.order ??= prepare(this.setup).then((broken) => broken ?? configuredModel(this.setup) ?? this.lookUpModels());
    return this.order;
  }

  trailerName(model: string): string {
    return MODEL_ORDER.includes(model) ? TRAILER_NAME : model.slice(model.indexOf('/') + 1);
  }

  async call(request: AgentRequest): Promise<Reply> {
    const profile = profileFor(request, this.runDirectory);
    const unsafe = this.checkedProfiles.has(profile.name) ? undefined : await preflight(this.setup, profile);
    if (unsafe) return unsafe;
    this.checkedProfiles.add(profile.name);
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
    const exported = await query(this.setup, ['export', '--pure', reply.session ?? ''], profile);
    return isFailure(exported) ? exported : (checkExport(exported.stdout, request, profile) ?? reply);
  }

  private async lookUpModels(): Promise<ModelChoice[] | Failure> {
    const listed = await listModels(this.setup);
    if (isFailure(listed)) return listed;
    const found = MODEL_ORDER.filter((id) => listed.includes(id));
    if (found.length > 0)
      return found.map((id) => ({ id, isAlias: true, source: 'listed by `opencode models`; checked in its export' }));
    return failure(
      'not-ready',
      `OpenCode lists neither ${MODEL_ORDER.join(' nor ')}`,
      'Run `opencode auth login` for DeepSeek or OpenCode Go, or name another model in the setting agents.opencode.model.',
    );
  }
}
