/** Names the agent that is calling. The MCP server sets it, and so can an agent whose own variables are not known here. */
export const CALLER_VARIABLE = 'LAPPING_CALLER';

const LONGEST_NAME = 40;

/** What each CLI sets for the commands that its model runs. */
const SIGNS: [variable: string, agent: string][] = [
  ['CLAUDE_CODE_CHILD_SESSION', 'Claude Code'],
  ['CODEX_THREAD_ID', 'Codex'],
  ['OPENCODE', 'OpenCode'],
  ['GEMINI_CLI', 'Gemini CLI'],
];

/** The coding agent from whose shell, or through whose MCP client, this process was started. */
export function findCallingAgent(): string | undefined {
  const { env } = process;
  const named = env[CALLER_VARIABLE];
  if (named) return toAgentName(named);
  const known = SIGNS.find(([variable]) => env[variable])?.[1];
  // A person's terminal can inherit this one, and Claude Code gives its commands no terminal.
  return known ?? (env.CLAUDECODE && !process.stdin.isTTY ? 'Claude Code' : undefined);
}

/** The name goes into the contract, where a backtick or a line break would mean something. */
export function toAgentName(name: string): string {
  const words = name.match(/[\p{L}\p{N}._-]+/gu) ?? [];
  return [...words.join(' ')].slice(0, LONGEST_NAME).join('').trim() || 'unnamed';
}
