import { join, posix } from 'node:path';
import { z } from 'zod';
import { HOOK_NAMES, type HookName, type HookPlace } from '../../model/hooks.ts';
import { lstatIfPresent } from '../../process/files.ts';
import { addEntry, readEntries, showEntry } from '../add-entry.ts';
import { readProjectFile } from '../project-file.ts';
import { readHook } from './plain.ts';
import { cannotEdit, editInTree, type HookEdit, type ManagedHookPlan } from './plan.ts';
import { callsLapping, HOOK_COMMANDS, hookOneLiner, withHookBlock } from './script.ts';

/** In the order in which lefthook looks for them. */
const CONFIG_FILES = ['', '-local'].flatMap((suffix) =>
  ['yml', 'yaml', 'json', 'jsonc', 'toml'].flatMap((extension) =>
    ['', '.', '.config/'].map((prefix) => `${prefix}lefthook${suffix}.${extension}`),
  ),
);
const SCRIPT = 'lapping.sh';

const configSchema = z.looseObject({ source_dir: z.string().default('.lefthook') });
const hookSchema = z.object({ parallel: z.boolean().optional(), scripts: z.record(z.string(), z.unknown()).nullish() });

/**
 * It is a script and no command, since lefthook skips a pre-push command when the branch that is checked out has no
 * changed files, whichever branch is being pushed.
 */
export function planLefthookHook({ root, directory }: HookPlace, hook: HookName): ManagedHookPlan | undefined {
  const name = CONFIG_FILES.find((each) => lstatIfPresent(join(root, each)));
  if (!name) return undefined;
  const stdin = hook === 'pre-push' ? { use_stdin: true } : {};
  const draft = (): HookEdit | undefined => {
    const file = readProjectFile(root, name);
    const config = configSchema.safeParse(readEntries(file)).data;
    if (!config) throw cannotEdit(`${name} is not laid out as lefthook's settings are.`);
    const present = JSON.stringify(config[hook] ?? {});
    const { parallel, scripts } = hookSchema.safeParse(config[hook]).data ?? {};
    if (present.includes(HOOK_COMMANDS[hook])) return undefined;
    const script = { ...readProjectFile(root, posix.join(config.source_dir, hook, SCRIPT)), isExecutable: true };
    const [isListed, isWritten] = [scripts?.[SCRIPT] !== undefined, callsLapping(script.text, hook)];
    if (isListed && isWritten) return undefined;
    if (script.bytes && !isWritten) throw cannotEdit(`${script.name} is there already, and is not lapping's.`);
    if (hook === 'pre-push' && parallel && !isListed && present.includes('"use_stdin":true'))
      throw cannotEdit(
        `In ${name}, another pre-push job reads stdin, and parallel jobs cannot share it. Turn "parallel" off.`,
      );
    return editInTree(
      root,
      [
        [script, isWritten ? script.text : withHookBlock('', hook)],
        [file, isListed ? file.text : addEntry(file, [hook, 'scripts', SCRIPT], { runner: 'sh', ...stdin })],
      ],
      `delete ${script.name}, and its entry there`,
    );
  };
  const isInstalled = (each: HookName): boolean => readHook(join(directory, each)).includes('lefthook');
  const run = hookOneLiner(hook, hook === 'pre-push' ? '{1}' : '');
  return {
    manager: 'lefthook',
    path: name,
    draft,
    lines: showEntry(name, [hook, 'commands', 'lapping'], { run, ...stdin }),
    isInUse: HOOK_NAMES.some(isInstalled),
    activation: isInstalled(hook) ? undefined : 'lefthook install',
  };
}
