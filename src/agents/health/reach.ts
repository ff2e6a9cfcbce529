import { LappingError, type Problem } from '../../model/error.ts';
import { findUnwritable, howToLeaveSandbox, isInClaudeSandbox } from '../../process/enclosure.ts';
import { findProgram } from '../../process/environment.ts';
import { areSocketsForbidden, hasLocalProxy, hasOnlyLoopback, isListening, isLoopback } from '../../process/network.ts';
import { type AgentSetup, type Endpoint, type Failure, failure, type Vendor } from '../agent.ts';

/** For a way out that cannot be seen from here. */
const OVERRIDE = 'LAPPING_NETWORK=open';

export function isNetworkAssumed(): boolean {
  return process.env.LAPPING_NETWORK === 'open';
}

/** Why no call could get there. A CLI would find that out only after its retries, which can take minutes. */
export async function whyUnreachable(endpoint: Endpoint): Promise<Problem | undefined> {
  if (isNetworkAssumed()) return undefined;
  const local = endpoint instanceof URL && isLoopback(endpoint) ? endpoint : undefined;
  if (local && (await isListening(local))) return undefined;
  const leave = howToLeaveSandbox();
  if (isInClaudeSandbox()) {
    return {
      message: "Claude Code's sandbox has no network but for the hosts that it allows",
      suggestion: `${leave} If it allows the reviewers' hosts, set ${OVERRIDE}.`,
    };
  }
  if (!local && (await hasLocalProxy())) return undefined;
  if (await areSocketsForbidden())
    return { message: 'this sandbox has no network', suggestion: leave ?? 'Run lapping outside the sandbox.' };
  if (local) {
    const start = 'Start the server, or mend its address in the settings of the CLI.';
    return {
      message: `nothing accepts a connection at ${local.host}`,
      suggestion: leave ? `${start} If it runs: ${leave}` : start,
    };
  }
  if (endpoint === 'unknown' || !hasOnlyLoopback()) return undefined;
  return {
    message: 'there is no network here, only loopback',
    suggestion: `Connect to a network. ${leave ?? 'In a sandbox or a container, run lapping outside it.'} If there is a way out all the same, set ${OVERRIDE}.`,
  };
}

/** The caller of a detached run would hear only that it is running, and these sandboxes may end it with the command. */
export async function refuseToDetachInSandbox(): Promise<void> {
  const problem = isInClaudeSandbox() || (await areSocketsForbidden()) ? await whyUnreachable('remote') : undefined;
  if (!problem) return;
  throw new LappingError(
    `No run was started in the background: ${problem.message}.`,
    `${problem.suggestion} For a run that needs no network, leave out --detach.`,
  );
}

export function whyCannotStart({ label, probes }: Vendor, setup: AgentSetup): Problem | undefined {
  const folders = probes?.ownFolders?.(setup) ?? [];
  return folders.map((folder) => findUnwritable(folder, `${label} has to write`)).find(Boolean);
}

/** What in this process's surroundings would make a call to that model fail. A `command` agent, which has no vendor, may need nothing. */
export async function findObstruction(
  vendor: Vendor | undefined,
  setup: AgentSetup,
  model: string | undefined,
): Promise<Failure | undefined> {
  if (!vendor || !findProgram(vendor.program)) return undefined;
  const endpoint = vendor.probes?.endpoint(setup, model) ?? 'unknown';
  const problem = (await whyUnreachable(endpoint)) ?? whyCannotStart(vendor, setup);
  return problem && failure('shut-in', problem.message, problem.suggestion);
}
