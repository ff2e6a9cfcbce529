import { join } from 'node:path';
import { z } from 'zod';
import { HOOK_NAMES, type HookName, type HookPlace } from '../../model/hooks.ts';
import { lstatIfPresent } from '../../process/files.ts';
import { addEntry, readEntries, showEntry } from '../add-entry.ts';
import { readProjectFile } from '../project-file.ts';
import { readHook } from './plain.ts';
import { cannotEdit, editInTree, type HookEdit, type ManagedHookPlan } from './plan.ts';
import { HOOK_COMMANDS, hookOneLiner } from './script.ts';

const CONFIG_FILE = '.pre-commit-config.yaml';
const TITLES: Record<HookName, string> = { 'pre-commit': 'lapping rules', 'pre-push': 'lapping receipts' };

const configSchema = z.object({ repos: z.array(z.unknown()).nullish(), default_stages: z.unknown().optional() });

/** A local hook of the pre-commit framework. */
export function planPreCommitHook({ root, directory }: HookPlace, hook: HookName): ManagedHookPlan | undefined {
  if (!lstatIfPresent(join(root, CONFIG_FILE))) return undefined;
  const id = `lapping-${hook}`;
  const entry = {
    id,
    name: TITLES[hook],
    entry: hookOneLiner(hook),
    language: 'system',
    stages: [hook],
    // Unless it is verbose, a hook that passes prints nothing, not even that lapping is missing.
    always_run: true,
    pass_filenames: false,
    verbose: true,
  };
  const repo = { repo: 'local', hooks: [entry] };
  const draft = (): HookEdit | undefined => {
    const file = readProjectFile(root, CONFIG_FILE);
    const config = configSchema.safeParse(readEntries(file)).data;
    if (!config) throw cannotEdit(`${CONFIG_FILE} has no list of "repos".`);
    if (JSON.stringify(config.repos ?? []).includes(HOOK_COMMANDS[hook])) return undefined;
    const text = addEntry(file, ['repos', config.repos?.length ?? 0], repo);
    const warning =
      activation && hook === 'pre-push' && config.default_stages === undefined
        ? `pre-commit then runs every hook with no "stages" before a push too. \`default_stages: [pre-commit]\` in ${CONFIG_FILE} stops that.`
        : undefined;
    return { ...editInTree(root, [[file, text]], `delete the local repo with the hook ${id} there`), warning };
  };
  const isInstalled = (each: HookName): boolean => readHook(join(directory, each)).includes('pre-commit.com');
  const activation = isInstalled(hook) ? undefined : `pre-commit install --hook-type ${hook}`;
  return {
    manager: 'pre-commit',
    path: CONFIG_FILE,
    activation,
    draft,
    lines: showEntry(CONFIG_FILE, ['repos', 0], repo),
    isInUse: HOOK_NAMES.some(isInstalled),
  };
}
