import { isJudgingRole, type Role, type Usage } from '../model/call.ts';
import type { Observation } from '../model/health.ts';
import type { AgentSettings } from '../model/plan.ts';
import type { QuotaWindow } from '../model/quota.ts';
import type { VendorFacts } from '../model/vendor.ts';
import type { Environment } from '../process/environment.ts';

export interface ModelChoice {
  /** Undefined leaves the choice to the agent. */
  id: string | undefined;
  /** Where the name came from, for the report. */
  source: string;
  /** Its place on the vendor's ladder, from 0 for the flagship. Undefined for a model that the user chose. */
  tier?: number;
  /** The provider can put another model behind this name, and the reply would not show it. */
  isAlias?: boolean;
}

/** What an agent is given once for a run. */
export interface AgentSetup {
  name: string;
  settings: AgentSettings;
  workDirectory: string;
  cacheDirectory: string;
  signal: AbortSignal;
  /** The time limit of a question that calls no model, where it is not the usual one. */
  querySeconds?: number;
}

export interface Prompt {
  /** The role's standing instructions: the same for every call, so vendors can cache them. */
  instructions: string;
  task: string;
}

export interface AgentRequest {
  role: Role;
  round: number;
  model: ModelChoice;
  prompt: Prompt;
  /** What a grade has to score. */
  axes?: readonly string[];
  /** The conversation to go on with. */
  session?: string;
  copy: string;
  /** The folder with the diff and the other materials. */
  materials: string;
  files: readonly string[];
  /** The JSON that a command agent finds at `LAPPING_INPUT`. */
  protocolInput: object;
  /** An empty folder for this call's own files. */
  scratch: string;
  timeoutSeconds: number;
}

export interface Answer {
  kind: 'answer';
  text: string;
  /** The model that served the call, as far as the CLI shows it. */
  model: string | undefined;
  session?: string;
  /** Reads of the copy or the materials that were refused. */
  deniedReads: string[];
  notes: string[];
  usage?: Usage;
  /** The usage windows, as this call showed them. */
  windows?: QuotaWindow[];
}

export type FailureCause =
  /** It looks like an answer and is not. */
  | 'malformed'
  /** The model would not grade this. */
  | 'refused'
  | 'crashed'
  | 'flooded'
  /** The CLI did not run the way it was told to. */
  | 'unsafe'
  | 'transient'
  | 'timeout'
  | 'limit'
  | 'signed-out'
  | 'unknown-model'
  | 'lost-session'
  /** Where lapping runs, the CLI could not reach its provider or write its own files. */
  | 'shut-in'
  | 'not-ready';

export interface Failure {
  kind: 'failure';
  cause: FailureCause;
  reason: string;
  suggestion?: string;
  usage?: Usage;
  windows?: QuotaWindow[];
  /** For a limit: when it ends, and whether it is only the user's reserve. */
  resetsAt?: number;
  isReserved?: boolean;
}

export type Reply = Answer | Failure;

export interface Agent {
  readonly name: string;
  readonly label: string;
  /** Whether a re-review goes on in the same conversation. */
  readonly resumes: boolean;
  /** Its models come from different providers, so one being down says nothing about the next. */
  readonly hasSeveralProviders?: boolean;
  /** Where its calls go. An answer from another provider is not this agent's. */
  readonly provider?: string;
  /** Tells one sign-in from another, since each has its own quota. It is stored only as a hash. */
  readonly account?: string;
  /** Its usage windows now, without a model call. Undefined when it has none to show. */
  readWindows?(): Promise<QuotaWindow[] | undefined>;
  /** The models to try for a role, in order. */
  models(role: Role): Promise<ModelChoice[] | Failure>;
  call(request: AgentRequest): Promise<Reply>;
  /** The model's name in a commit trailer, where that differs from its id. */
  trailerName?(model: string): string;
}

/** Where a model's calls go: an address that the user gave, the vendor's own service, or lapping cannot tell. */
export type Endpoint = URL | 'remote' | 'unknown';

/** How to find out whether a vendor's CLI would work. None of these calls a model, and none may quote a credential. */
export interface Probes {
  environment(setup: AgentSetup): Environment;
  /** The arguments that print the help of the command that a call runs. */
  help: readonly string[];
  /** Every flag that a call passes. A vendor test keeps them equal to the adapter's. */
  flags: readonly string[];
  /** Has the CLI accept what its help does not list, such as the keys of settings. */
  tryOptions?(setup: AgentSetup): Promise<Failure | undefined>;
  endpoint(setup: AgentSetup, model: string | undefined): Endpoint;
  /** The CLI cannot start unless it may write to these. */
  ownFolders?(setup: AgentSetup): string[];
  signIn(setup: AgentSetup): Promise<Observation | Failure>;
  /** Tries what confines the model, or says what holds where that cannot be tried. */
  sandbox(setup: AgentSetup): Promise<Observation | Failure>;
  /** Why no usage windows may be known. */
  whyNoQuota: string;
}

/** All that lapping knows of a vendor. `vendors.ts` lists them. */
export interface Vendor extends VendorFacts {
  create(setup: AgentSetup): Agent;
  /** Without them `lapping doctor` shows its version and its model, and the rest as not checked. */
  probes?: Probes;
}

export function failure(cause: FailureCause, reason: string, suggestion?: string): Failure {
  return { kind: 'failure', cause, reason, suggestion };
}

/** Reviews get the top tier and fall one tier; every other role starts a tier below. */
export function tiersFor(role: Role, ladder: readonly ModelChoice[]): ModelChoice[] {
  if (isJudgingRole(role)) return ladder.slice(0, 2);
  return ladder.length > 2 ? ladder.slice(1, 3) : ladder.toReversed();
}

export function configuredModel({ name, settings }: AgentSetup): ModelChoice[] | undefined {
  return settings.model ? [{ id: settings.model, source: `the setting agents.${name}.model` }] : undefined;
}

export function wholePrompt({ instructions, task }: Prompt): string {
  return `${instructions}\n\n${task}\n`;
}
