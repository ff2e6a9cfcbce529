import { join } from 'node:path';
import { isJudgingRole } from '../../model/call.ts';
import { fenced, unique } from '../../model/text.ts';
import { lstatIfPresent, readTextIfPresent } from '../../process/files.ts';
import { type AgentRequest, wholePrompt } from '../agent.ts';

const MAX_BACKGROUND_BYTES = 256 * 1024;

/**
 * The prompt, with the diffs and lists that it names. An agent may refuse to read outside the folder that it starts in
 * and tell only its model, as Gemini CLI does, and a review that never saw the diff would then read as clean.
 */
export function withMaterials({ prompt, materials, role }: AgentRequest): { text: string; attached: string[] } {
  const mentions = prompt.task.split(`${materials}/`).slice(1);
  const named = unique(mentions.flatMap((rest) => /^[\w-]+\.\w+/.exec(rest)?.[0] ?? []));
  // What is judged has been cut to size. The whole of a large change would only crowd it out.
  const judgesAll = (isJudgingRole(role) || role === 'test') && !named.some((name) => name.includes('since-'));
  const attached = named.flatMap((name) => {
    const stats = lstatIfPresent(join(materials, name));
    const isBackground = name === 'change.diff' && !judgesAll;
    return stats?.isFile() && !(isBackground && stats.size > MAX_BACKGROUND_BYTES) ? join(materials, name) : [];
  });
  const contents = attached.map(
    (file) => `\nThe content of ${file}, so you need not read it:\n${fenced(readTextIfPresent(file) ?? '')}\n`,
  );
  // Agents take a leading slash for a command, and an overridden template could begin so.
  return { text: `Task from lapping:\n\n${wholePrompt(prompt)}${contents.join('')}`, attached };
}
