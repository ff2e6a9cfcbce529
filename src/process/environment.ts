import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';

export type Environment = Record<string, string>;

const VENDOR_VARIABLE = /^(ANTHROPIC_|CLAUDE|OPENAI_|AZURE_OPENAI_|CODEX_|DEEPSEEK_|OPENCODE|AWS_BEARER_TOKEN_BEDROCK)/;

// Git sets these inside a hook. Passed on, they would point every git command at the user's repository.
const REPOSITORY_VARIABLE =
  /^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|PREFIX|NAMESPACE|QUARANTINE_PATH|EXTERNAL_DIFF|DIFF_OPTS|\w+_PATHSPECS)$/;

const BASIC_VARIABLE =
  /^(PATH|HOME|USER|LOGNAME|SHELL|TERM|TZ|LANG|LC_\w+|TMPDIR|XDG_\w+|DBUS_SESSION_BUS_ADDRESS|(HTTPS?|ALL|NO)_PROXY|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS)$/i;

const reserved = new Set<string>();

/** Treats these as vendor keys from now on: only a program whose `passEnv` names one gets it. */
export function reserveVariables(names: readonly string[]): void {
  for (const name of names) if (/^[A-Za-z_]\w*$/.test(name)) reserved.add(name);
}

export function reservedVariables(): string[] {
  return [...reserved];
}

export function pickVariables(isWanted: (name: string) => boolean): Environment {
  const picked: Environment = {};
  for (const [name, value] of Object.entries(process.env)) {
    if (value !== undefined && isWanted(name)) picked[name] = value;
  }
  if (picked.PATH !== undefined) picked.PATH = absoluteSearchPath().join(delimiter);
  return picked;
}

/** For the user's own programs: everything but vendor keys and git's pointers into the repository. */
export function inheritedEnvironment(alsoPass: readonly string[] = []): Environment {
  const isWithheld = (name: string): boolean =>
    VENDOR_VARIABLE.test(name) || reserved.has(name) || REPOSITORY_VARIABLE.test(name);
  const { PATH } = process.env;
  // A check or a hook may count on a relative entry such as node_modules/.bin.
  return { ...pickVariables((name) => alsoPass.includes(name) || !isWithheld(name)), ...(PATH && { PATH }) };
}

/** What any program needs, and no key. */
export function basicEnvironment(): Environment {
  return pickVariables((name) => BASIC_VARIABLE.test(name));
}

/** For a vendor CLI: what any program needs, and its own variables. Nothing else. */
export function allowListedEnvironment(own: RegExp, alsoPass: readonly string[]): Environment {
  return pickVariables((name) => BASIC_VARIABLE.test(name) || own.test(name) || alsoPass.includes(name));
}

/** The variables of these names, in an order that does not depend on how they were set. */
export function sortedVariables(env: Environment, names: RegExp): [string, string][] {
  return Object.entries(env)
    .filter(([name]) => names.test(name))
    .sort();
}

/** Agents and git start in the reviewed code, where a relative entry would find that code's programs. */
export function absoluteSearchPath(): string[] {
  return (process.env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder));
}

export function isExecutableFile(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export function findProgram(name: string): string | undefined {
  return absoluteSearchPath()
    .map((folder) => join(folder, name))
    .find(isExecutableFile);
}
