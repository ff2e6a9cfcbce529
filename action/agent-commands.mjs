// An agent starts in a copy of the pull request's code. A command that looks for its code there would run the author's.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { parse } from 'jsonc-parser';
import { ActionError, folders } from './runner.mjs';

export const SETTINGS_FILE = '.lapping.jsonc';

/** lapping points the script of these back at the base. An option before it, such as `-m` or `-c`, can name other code. */
const INTERPRETER = /^(node|python[\d.]*|ruby|perl|php|(ba|z|da)?sh)$/;
/** These go by files in the current folder, or start another command that could. */
const LAUNCHER =
  /^(np[mx]|pnp[mx]|yarn|corepack|bunx?|deno|tsx|ts-node|uvx?|pipx|pipenv|poetry|pdm|hatch|tox|nox|g?make|just|task|mise|nix|cargo|go|bundle|rake|composer|mvn|gradle|dotnet|docker|env|sudo|timeout|nice|nohup|xargs)$/;

function isFileOutsideCopy(word) {
  return statSync(resolve(folders.baseCheckout, word), { throwIfNoEntry: false })?.isFile() ?? false;
}

function staysOutOfCopy([program = '', script = '']) {
  const name = basename(program);
  if (LAUNCHER.test(name) || (program.includes('/') && !isFileOutsideCopy(program))) return false;
  return !INTERPRETER.test(name) || (!script.startsWith('-') && isFileOutsideCopy(script));
}

/** A review starts the agents of its stages and the verifier. Where nothing names the stages, any may be one. */
function mayBeStarted(name, { stages, verifier }) {
  return !Array.isArray(stages) || name === verifier || stages.some((stage) => (stage?.agent ?? stage) === name);
}

/** Whatever else is wrong with the settings is left to lapping, which says it better. */
export function refuseCommandsOfTheAuthor({ baseBranch }, namedStages) {
  const file = join(folders.baseCheckout, SETTINGS_FILE);
  const settings = existsSync(file) ? parse(readFileSync(file, 'utf8').replace(/^\uFEFF/, '')) : undefined;
  for (const [name, agent] of Object.entries(settings?.agents ?? {})) {
    const command = agent?.command;
    if (!Array.isArray(command) || staysOutOfCopy(command.map(String))) continue;
    if (!mayBeStarted(name, { ...settings, stages: namedStages ?? settings.stages })) continue;
    throw new ActionError(
      `The agent "${name}" runs \`${command.join(' ')}\`, which could take its code from the pull request.`,
      `In ${SETTINGS_FILE} on ${baseBranch}, name an installed program or a script of that branch, as in ["node", "tools/review.mjs"].`,
    );
  }
}
