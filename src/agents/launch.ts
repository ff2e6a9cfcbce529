import { delimiter, isAbsolute, join } from 'node:path';
import type { z } from 'zod';
import { parseJson } from '../model/json.ts';
import { eachLine } from '../model/lines.ts';
import { relativeInside } from '../model/paths.ts';
import type { Dialogue } from '../process/dialogue.ts';
import { absoluteSearchPath, type Environment, findProgram } from '../process/environment.ts';
import { makePrivateFolder } from '../process/files.ts';
import { addKnownSecrets, secretsAmong } from '../process/known-secrets.ts';
import {
  OUTPUT_LIMIT_BYTES,
  type ProgramRequest,
  type ProgramResult,
  runProgram,
  tailOf,
} from '../process/run-program.ts';
import { type AgentRequest, type AgentSetup, type Failure, type FailureCause, failure } from './agent.ts';
import { excessInOutput, SHORTER_OUTPUT } from './output-limits.ts';

const QUERY_TIMEOUT_SECONDS = 60;
let queries = 0;

/** Set for every agent, so that one which starts lapping again is turned away. */
export const INSIDE_AGENT_VARIABLE = 'LAPPING_AGENT';

export interface Launch {
  command: readonly string[];
  env: Environment;
  cwd?: string;
  input?: string;
  dialogue?: Dialogue;
}

function homeOf(setup: AgentSetup): string {
  return makePrivateFolder(join(setup.workDirectory, 'agents', setup.name));
}

/** Where and with what any program of an agent runs. Undefined when it is not installed. */
export function place(
  setup: AgentSetup,
  program: Launch,
): Pick<ProgramRequest, 'command' | 'cwd' | 'env' | 'signal'> | undefined {
  const [name = '', ...args] = program.command;
  const executable = name.includes('/') ? name : findProgram(name);
  if (!executable) return undefined;
  return {
    command: [executable, ...args],
    cwd: program.cwd ?? homeOf(setup),
    env: {
      ...program.env,
      PATH: absoluteSearchPath().join(delimiter),
      // The copy has no .git, so git would otherwise climb into whatever repository encloses it.
      GIT_CEILING_DIRECTORIES: setup.workDirectory,
      [INSIDE_AGENT_VARIABLE]: setup.name,
    },
    signal: setup.signal,
  };
}

/** Runs an agent's program: the call itself when `request` is given, else a query that calls no model. */
export async function launch(
  setup: AgentSetup,
  program: Launch,
  request?: AgentRequest,
): Promise<ProgramResult | Failure> {
  const [name] = program.command;
  const placed = place(setup, program);
  if (!placed) return failure('not-ready', `${name} is not installed`, `Install ${name}, or put it on PATH.`);
  const timeoutSeconds = request?.timeoutSeconds ?? setup.querySeconds ?? QUERY_TIMEOUT_SECONDS;
  const result = await runProgram({
    ...placed,
    input: program.input,
    dialogue: program.dialogue,
    timeoutSeconds,
    logPrefix: request ? join(request.scratch, 'agent') : join(homeOf(setup), `query-${++queries}`),
    ownsFolder: true,
  });
  switch (result.ending) {
    case 'exited': {
      // A dialogue is read, and measured, a line at a time.
      const excess = program.dialogue ? undefined : excessInOutput(result.stdout);
      return excess ? failure('flooded', `printed ${excess}`, SHORTER_OUTPUT) : result;
    }
    case 'timed-out':
      if (!request) return queryTimeOut(program.command, timeoutSeconds);
      return failure(
        'timeout',
        `timed out after ${timeoutSeconds} s`,
        'If it only needs longer, raise "timeoutSeconds" in the settings and start a new run.',
      );
    case 'flooded':
      return failure('flooded', `printed more than ${OUTPUT_LIMIT_BYTES / 1024 / 1024} MB`, SHORTER_OUTPUT);
    case 'not-started':
      return failure(
        'not-ready',
        `${name} could not be started: ${tailOf(result.stderr, 1)}`,
        `Check the command of the agent "${setup.name}".`,
      );
  }
}

/** The settings have no say in this limit. A long command is named by the words before its first flag. */
function queryTimeOut(command: readonly string[], seconds: number): Failure {
  const whole = command.join(' ');
  const asked = `\`${whole.length > 50 ? whole.split(' -')[0] : whole}\``;
  return failure(
    'timeout',
    `${asked} timed out after ${seconds} s`,
    `Run ${asked} to see what it waits for. If it is only slow, try again.`,
  );
}

export function isFailure(value: object): value is Failure {
  return 'kind' in value && value.kind === 'failure';
}

/** One JSON object a line. Lines of other shapes are passed over, as CLIs add new kinds. */
export function parseJsonLines<Shape>(text: string, schema: z.ZodType<Shape>): Shape[] {
  const shapes: Shape[] = [];
  for (const line of eachLine(text)) {
    const shape = line.startsWith('{') ? parseJson(line, schema) : undefined;
    if (shape !== undefined) shapes.push(shape);
  }
  return shapes;
}

const CAUSES_BY_WORDING: [FailureCause, RegExp][] = [
  [
    'signed-out',
    /\b401\b|unauthori[sz]ed|not logged in|(invalid|incorrect|missing).{0,12}(api key|credential)|(log|sign) ?in again/i,
  ],
  [
    'limit',
    /\b(429|402)\b|quota|too many requests|(usage|rate|weekly|daily|monthly|hour|session|spend\w*)[ _-]?(limit|cap)|(hit|reached|exceeded) (your|the) .{0,30}(limit|cap)|limit (reached|exceeded)|(out of|insufficient|no more) (credit|balance|usage)|credit balance/i,
  ],
  ['unknown-model', /\b40[34]\b|model.{0,60}(not (found|supported|available)|does not exist)|model_not_found/i],
  ['transient', /\b5\d\d\b|high demand|overloaded|temporar|timed? ?out|disconnect|connect|network|unavailable/i],
];

/** Give this only what a CLI says about its own failure, never a model's answer: a finding may well mention a rate limit. */
export function causeOfError(message: string, status?: number | null): FailureCause {
  if (status === 401) return 'signed-out';
  if (status === 402 || status === 429) return 'limit';
  if (status === 403 || status === 404) return 'unknown-model';
  if (status && status >= 500) return 'transient';
  const withoutAddresses = message.replace(/https?:\/\/\S+/g, '');
  return CAUSES_BY_WORDING.find(([, wording]) => wording.test(withoutAddresses))?.[0] ?? 'crashed';
}

/** A failure from a CLI's own error text, with the way to sign in when that is the cause. */
export function providerFailure(
  message: string,
  status: number | null | undefined,
  env: Environment,
  signIn: string,
): Failure {
  // Providers quote the key that they refused, which may come from the CLI's settings and not from our environment.
  addKnownSecrets(secretsAmong(env));
  const cause = causeOfError(message, status);
  return failure(cause, tailOf(message), cause === 'signed-out' ? signIn : undefined);
}

export function describeExit({ exitCode, stderr }: ProgramResult): string {
  const ending = exitCode === undefined ? 'was ended by a signal' : `exited with code ${exitCode}`;
  // After a crash the last lines are a stack trace; the one that names the error comes earlier.
  const named = tailOf(/^\w*error\b.*/im.exec(stderr.slice(-20_000))?.[0] ?? '');
  const tail = tailOf(stderr);
  return tail ? `${ending}: ${named && !tail.includes(named) ? `${named} … ` : ''}${tail}` : ending;
}

/** Whether a path, as an agent wrote it from `cwd`, lies in what the agent was given to read. */
export function wasGiven(path: string, cwd: string, request: AgentRequest): boolean {
  const absolute = isAbsolute(path) ? path : join(cwd, path);
  return [request.copy, request.materials].some((folder) => relativeInside(folder, absolute) !== undefined);
}
