import { type Agent, type AgentSetup, configuredModel } from '../agent.ts';

/** Any program that speaks the Agent Client Protocol. docs/acp.md says what can be enforced on one. */
export function createAcpAgent(setup: AgentSetup, command: readonly string[]): Agent {
  return {
    name: setup.name,
    label: setup.settings.label ?? setup.name,
    resumes: false,
    provider: 'acp',
    account: JSON.stringify(command),
    // Its own settings may name another model any day.
    models: async () => configuredModel(setup) ?? [{ id: undefined, source: 'named by the agent', isAlias: true }],
    // The SDK builds all of the protocol's schemas as it loads.
    call: async (request) => (await import('./call.ts')).call(setup, command, request),
  };
}
