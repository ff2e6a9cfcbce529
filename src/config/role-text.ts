import { readdirSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import type { RoleText } from '../model/build-plan.ts';
import { LappingError } from '../model/error.ts';
import { relativeInside } from '../model/paths.ts';
import { listSome, plainLine, unique } from '../model/text.ts';
import { readUserFile } from './user-files.ts';

interface RoleRequest {
  root: string;
  name: string;
  /** The user asked for this name, so its absence is a mistake. */
  isNamed: boolean;
  isPrivate: (repositoryPath: string) => boolean;
}

interface AgentFile extends RoleText {
  declaredName?: string;
  fileName: string;
  /** Why it cannot be used. */
  obstacle?: string;
}

/** Why what is at this path must not be read, if so. */
type Guard = (path: string, realPath: string) => string | undefined;

const PROJECT_FOLDER = '.claude/agents';
const MARKDOWN = /\.md$/i;
const FRONT_MATTER = /^\s*---[ \t]*\n((?:[^\n]*\n)*?)---[ \t]*(?:\n|$)/;
const NAME = /^name[ \t]*:[ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|([^\n#]*))/m;
const MOST_NAMES_SHOWN = 20;

/** What the Claude Code subagent of that name is told. The project's comes before the user's. */
export function findRoleText({ root, name, isNamed, isPrivate }: RoleRequest): RoleText | undefined {
  const userFolder = join(process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude'), 'agents');
  const places = [
    () => readAgents(join(root, PROJECT_FOLDER), PROJECT_FOLDER, projectGuard(root, isPrivate)),
    () => readAgents(userFolder, '~/.claude/agents', () => undefined),
  ];
  const seen: AgentFile[] = [];
  for (const read of places) {
    const agents = read();
    const usable = agents.filter((agent) => !agent.obstacle);
    const found =
      usable.find((agent) => agent.declaredName === name) ?? usable.find((agent) => agent.fileName === name);
    if (found) return { source: found.source, text: found.text };
    seen.push(...agents);
  }
  if (isNamed) throw missingAgent(name, seen);
  return undefined;
}

function missingAgent(name: string, agents: readonly AgentFile[]): LappingError {
  const unusable = agents.find((agent) => agent.declaredName === name || agent.fileName === name);
  const names = unique(agents.filter((agent) => !agent.obstacle).map((agent) => agent.declaredName ?? agent.fileName));
  const choice = names.length > 0 ? `Name one of ${listSome(names.sort(), MOST_NAMES_SHOWN)}, or write` : 'Write';
  return new LappingError(
    plainLine(
      unusable
        ? `The agent "${name}" in ${unusable.source} is not used: ${unusable.obstacle}.`
        : `There is no agent "${name}" in ${PROJECT_FOLDER} or ~/.claude/agents.`,
    ),
    plainLine(`${choice} its instructions in ${PROJECT_FOLDER}/${name}.md.`),
  );
}

/** The text goes to a model, and whoever wrote the repository chose where its links lead. */
function projectGuard(root: string, isPrivate: RoleRequest['isPrivate']): Guard {
  return (path, realPath) => {
    const target = relativeInside(realpathSync(root), realPath);
    if (target === undefined) return 'it links to a place outside the repository';
    if (isPrivate(path) || isPrivate(target)) return 'it is private';
    return MARKDOWN.test(path) && !MARKDOWN.test(target) ? 'it links to a file that is not Markdown' : undefined;
  };
}

/** Nearer files come first. */
function readAgents(top: string, shownAs: string, guard: Guard): AgentFile[] {
  const agents: AgentFile[] = [];
  const visited = new Set<string>();
  const queue = [{ path: top, source: shownAs }];
  for (const { path, source } of queue) {
    const blank = { source, text: '', fileName: basename(path).replace(MARKDOWN, '') };
    try {
      const realPath = realpathSync(path);
      const stats = statSync(realPath);
      if (stats.isDirectory()) {
        if (visited.has(realPath) || guard(source, realPath)) continue;
        visited.add(realPath);
        for (const name of readdirSync(path).sort())
          queue.push({ path: join(path, name), source: `${source}/${name}` });
      } else if (stats.isFile() && MARKDOWN.test(path)) {
        const obstacle = guard(source, realPath);
        agents.push({ ...blank, ...(obstacle ? { obstacle } : readAgent(realPath)) });
      }
    } catch {
      if (MARKDOWN.test(path)) agents.push({ ...blank, obstacle: 'it cannot be read, or is larger than 1 MB' });
    }
  }
  return agents;
}

function readAgent(file: string): Pick<AgentFile, 'declaredName' | 'text' | 'obstacle'> {
  const content = readUserFile(file, 'agent file').replace(/\r\n?/g, '\n');
  const [frontMatter = '', fields = ''] = FRONT_MATTER.exec(content) ?? [];
  const [, doubleQuoted, singleQuoted, bare] = NAME.exec(fields) ?? [];
  const text = content.slice(frontMatter.length).trim();
  return {
    declaredName: (doubleQuoted ?? singleQuoted ?? bare)?.trim() || undefined,
    text,
    obstacle: text ? undefined : 'it has no instructions',
  };
}
