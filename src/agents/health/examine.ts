import { systemSuggestion } from '../../model/error.ts';
import {
  type AgentHealth,
  type HealthCheck,
  isFault,
  type Observation,
  observe,
  VENDOR_CHECKS,
  type VendorCheck,
} from '../../model/health.ts';
import { findProgram } from '../../process/environment.ts';
import { addKnownSecrets, secretsAmong } from '../../process/known-secrets.ts';
import { isLoopback } from '../../process/network.ts';
import type { Agent, AgentSetup, Endpoint, Failure, ModelChoice, Vendor } from '../agent.ts';
import { isFailure } from '../launch.ts';
import { checkFlags, checkVersion, howToReinstall } from './program.ts';
import { isNetworkAssumed, whyCannotStart, whyUnreachable } from './reach.ts';

/** What the rules on quota make of an agent: how its windows stand, if that is known, and which model would review. */
export type WeighQuota = (
  agent: Agent,
  models: readonly ModelChoice[],
) => Promise<{ quota?: Observation; choice?: ModelChoice }>;

const NO_PROBE = 'lapping has no probe for this';
const ABOVE = 'see the fault above';

/** The checks so far. After a fault that every further one would only repeat, none is made. */
class Examination {
  private readonly seen = new Map<VendorCheck, Observation>();
  isOver = false;

  /** `lastResort` is the remedy for a fault that names none. */
  constructor(private readonly lastResort: string) {}

  note(name: VendorCheck, result: Observation | Failure): void {
    if (isFailure(result) && result.cause === 'timeout') this.isOver = true;
    const { status, detail, remedy } = isFailure(result)
      ? observe('fault', result.reason, result.suggestion ?? this.lastResort)
      : result;
    const isRepeat = status === 'fault' && [...this.seen.values()].some((earlier) => earlier.detail === detail);
    if (!isRepeat) this.seen.set(name, { status, detail, remedy });
  }

  async check(name: VendorCheck, probe: () => Promise<Observation | Failure> | undefined): Promise<void> {
    if (!this.isOver) this.note(name, (await probe()) ?? observe('not-checked', NO_PROBE));
  }

  hasFault(...names: VendorCheck[]): boolean {
    return this.list('').some((check) => names.includes(check.name) && isFault(check));
  }

  list(whyLeftOut: string): HealthCheck<VendorCheck>[] {
    return VENDOR_CHECKS.map((name) => ({ name, ...(this.seen.get(name) ?? observe('not-checked', whyLeftOut)) }));
  }
}

/** Asks a vendor's CLI all that a run would, short of a model call. Without `setup` there is no folder to run it in. */
export async function examineVendor(
  vendor: Vendor,
  setup: AgentSetup | undefined,
  weighQuota: WeighQuota,
): Promise<AgentHealth> {
  const { name, label, testedVersion } = vendor;
  const about = { name, label, kind: 'vendor', testedVersion } as const;
  const path = findProgram(vendor.program);
  if (!path) {
    const absent = observe('note', `${vendor.program} is not on PATH`, `To use it: \`${vendor.installCommand}\`.`);
    return { ...about, state: 'not-installed', checks: [{ name: 'installed', ...absent }] };
  }
  const examination = new Examination(howToReinstall(vendor));
  examination.note('installed', observe('ok', path));
  const unreadable = (error: unknown): undefined => {
    // One of the CLI's own files. The other vendors are still worth a look.
    if (!(error instanceof Error && 'syscall' in error)) throw error;
    const remedy =
      systemSuggestion(error.message) ?? `Run \`${vendor.program}\` to see what is wrong with its settings.`;
    examination.note('installed', observe('fault', `its files cannot be used: ${error.message}`, remedy));
  };
  const found = setup && (await probe(vendor, setup, examination, weighQuota).catch(unreadable));
  const checks = examination.list(setup ? ABOVE : 'there is no work directory to run it in');
  // An unknown quota keeps the top tier, and stops no run.
  const hasGaps = checks.some((check) => check.status === 'not-checked' && check.name !== 'quota');
  return { ...about, state: checks.some(isFault) ? 'faulty' : hasGaps ? 'unconfirmed' : 'ready', ...found, checks };
}

async function probe(
  vendor: Vendor,
  setup: AgentSetup,
  examination: Examination,
  weighQuota: WeighQuota,
): Promise<Pick<AgentHealth, 'version' | 'model'>> {
  const { probes } = vendor;
  const locked = whyCannotStart(vendor, setup);
  if (locked) {
    examination.note('installed', observe('fault', locked.message, locked.suggestion));
    return {};
  }
  addKnownSecrets(secretsAmong(probes?.environment(setup) ?? {}));
  const versioned = await checkVersion(vendor, setup);
  examination.note('version', versioned);
  if (isFailure(versioned)) return {};
  const { version } = versioned;
  await examination.check('flags', () => probes && checkFlags(vendor, probes, setup));
  await examination.check('signed-in', () => probes?.signIn(setup));
  await examination.check('sandbox', () => probes?.sandbox(setup));
  if (examination.isOver) return { version };

  const agent = vendor.create(setup);
  const models = await agent.models('review');
  const choices = isFailure(models) ? [] : models;
  await examination.check('reachable', () => checkReach(probes?.endpoint(setup, choices[0]?.id) ?? 'unknown'));
  if (isFailure(models)) {
    if (!examination.hasFault('signed-in', 'sandbox')) examination.note('model', models);
    return { version };
  }
  const { quota, choice = models[0] } = examination.hasFault('reachable') ? {} : await weighQuota(agent, models);
  const helpers = await agent.models('fix');
  examination.note('model', describeModel(choice, isFailure(helpers) ? undefined : helpers[0]));
  if (!examination.hasFault('reachable'))
    examination.note('quota', quota ?? observe('not-checked', probes?.whyNoQuota ?? NO_PROBE));
  return { version, model: choice?.id };
}

async function checkReach(endpoint: Endpoint): Promise<Observation> {
  const problem = await whyUnreachable(endpoint);
  if (problem) return observe('fault', problem.message, problem.suggestion);
  if (isNetworkAssumed()) return observe('not-checked', 'LAPPING_NETWORK says that the network is open');
  if (endpoint === 'unknown') return observe('not-checked', 'lapping cannot tell where its calls go');
  if (endpoint !== 'remote' && isLoopback(endpoint)) return observe('ok', `a server listens at ${endpoint.host}`);
  return observe('note', `there is a network; ${endpoint === 'remote' ? 'its service' : endpoint.host} was not tried`);
}

function describeModel(reviewer: ModelChoice | undefined, helper: ModelChoice | undefined): Observation {
  if (!reviewer) return observe('fault', 'it offers no model', 'Name one in the setting "model" of this agent.');
  if (reviewer.id === undefined) return observe('note', reviewer.source);
  const helping = helper?.id && helper.id !== reviewer.id ? `; ${helper.id} verifies and fixes` : '';
  return observe('ok', `${reviewer.id} (${reviewer.source})${helping}`);
}
