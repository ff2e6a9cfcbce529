import { resolve } from 'node:path';
import { isScriptAt } from '../../config/agent-script.ts';
import { type AgentHealth, type Observation, observe } from '../../model/health.ts';
import type { AgentSettings } from '../../model/plan.ts';
import { findProgram, isExecutableFile } from '../../process/environment.ts';
import { lstatIfPresent } from '../../process/files.ts';

/** It is looked for and never started, since starting it is a call. Its arguments may hold a key, and are not shown. */
export function examineCommandAgent(
  name: string,
  { label = name, model }: AgentSettings,
  command: readonly string[],
  root: string,
): AgentHealth {
  const installed = findFiles(command, root, `Install it, or mend the setting agents.${name}.command.`);
  return {
    name,
    label,
    kind: 'command',
    model,
    state: installed.status === 'fault' ? 'faulty' : 'unconfirmed',
    checks: [
      { name: 'installed', ...installed },
      { name: 'signed-in', ...observe('not-checked', 'only a call could tell') },
      { name: 'sandbox', ...observe('note', 'none: it starts in the copy, with your rights') },
      { name: 'model', ...observe('note', model ?? 'not stated in the settings') },
    ],
  };
}

function findFiles(command: readonly string[], root: string, remedy: string): Observation {
  const [program = ''] = command;
  const path = program.includes('/') ? resolve(root, program) : findProgram(program);
  if (!path) return observe('fault', `${program} is not on PATH`, remedy);
  if (!isExecutableFile(path)) return observe('fault', `${path} is missing, or not executable`, remedy);
  // After an option the word may be its value, as in `node -e CODE` or `python -m MODULE`.
  const script = isScriptAt(command, 1) ? command[1] : undefined;
  if (script === undefined || !/[./]/.test(script)) return observe('ok', path);
  const file = resolve(root, script);
  return lstatIfPresent(file) ? observe('ok', `${path} ${file}`) : observe('fault', `${file} is missing`, remedy);
}
