import { posix } from 'node:path';
import type { RuleFile } from '../agents/materials.ts';
import { FILE_MODES } from '../model/change.ts';
import { isProjectRulesPath } from '../model/path-kinds.ts';
import { isWithin } from '../model/paths.ts';
import type { Run } from './run.ts';

const QUOTED_CHARACTERS = 64 * 1024;

export interface ProjectRules {
  /** Those that govern a changed file. */
  quoted: RuleFile[];
  /** The rest, and whatever is too long to quote. */
  others: RuleFile[];
}

/** AGENTS.md and CLAUDE.md as of the base, so that a change cannot rewrite the rules that it is judged by. */
export async function readProjectRules(run: Run): Promise<ProjectRules> {
  const { change } = run.frozen;
  const baseTree = await run.store.treeOf(change.base);
  const entries = await run.store.entries(baseTree);
  const { isPrivate } = run.filter();
  const isReadable = (path: string): boolean => !isPrivate(path) && !run.absentPaths.has(path);
  const paths = [...entries.keys()].filter((path) => isProjectRulesPath(path) && isReadable(path));
  const texts = await run.store.readTexts(baseTree, paths);

  const rules: ProjectRules = { quoted: [], others: [] };
  let room = QUOTED_CHARACTERS;
  for (const path of paths.sort((first, second) => first.split('/').length - second.split('/').length)) {
    let text = texts.get(path);
    if (text !== undefined && entries.get(path)?.mode === FILE_MODES.symlink) {
      const target = posix.join(posix.dirname(path), text);
      text = isReadable(target) ? (await run.store.readTexts(baseTree, [target])).get(target) : undefined;
    }
    const folder = folderOf(path);
    const isTwin = rules.quoted.some((rule) => rule.text === text && folderOf(rule.path) === folder);
    if (!text?.trim() || isTwin) continue;
    const isQuoted =
      text.length <= room && (folder === '.' || change.paths.some((changed) => isWithin(changed, folder)));
    if (isQuoted) room -= text.length;
    (isQuoted ? rules.quoted : rules.others).push({ path, text });
  }
  return rules;
}

/** The folder that a rule file governs. */
function folderOf(path: string): string {
  return posix.dirname(path.replace(/(^|\/)\.claude\/(?=CLAUDE\.md$)/, '$1'));
}
