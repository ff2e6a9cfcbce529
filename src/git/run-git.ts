import { execa } from 'execa';
import { LappingError, systemSuggestion } from '../model/error.ts';
import { capture } from '../process/capture.ts';
import { type Environment, findProgram } from '../process/environment.ts';
import { awaitSharedInterrupt } from '../process/interrupts.ts';
import { tailOf } from '../process/run-program.ts';

const MAX_OUTPUT_BYTES = 512 * 1024 * 1024;

export const NO_PROMPTS = { GIT_TERMINAL_PROMPT: '0', GCM_INTERACTIVE: 'never', SSH_ASKPASS_REQUIRE: 'never' };

export interface GitOptions {
  input?: string | Uint8Array;
  env?: Environment;
}

export interface GitResult {
  exitCode: number | undefined;
  stdout: Buffer;
  stderr: string;
}

/** Git plumbing, bound to one repository and environment. */
export class Git {
  constructor(
    readonly cwd: string,
    private readonly env: Environment,
    private readonly leadingArgs: readonly string[] = [],
  ) {}

  with(env: Environment, leadingArgs: readonly string[] = []): Git {
    return new Git(this.cwd, { ...this.env, ...env }, [...this.leadingArgs, ...leadingArgs]);
  }

  /** Git is looked up among the absolute entries of PATH, since a relative one would find the repository's own. */
  private invocation(
    args: readonly string[],
    { env, input }: GitOptions,
  ): [string, string[], GitOptions & { cwd: string; env: Environment }] {
    return [findGit(), [...this.leadingArgs, ...args], { cwd: this.cwd, env: { ...this.env, ...env }, input }];
  }

  /** A commit's hooks must get to put back what they set aside, so git is never killed from here. */
  async attempt(args: readonly string[], options: GitOptions = {}): Promise<GitResult> {
    const [program, allArgs, common] = this.invocation(args, options);
    const result = await capture(program, allArgs, { ...common, maxBytes: MAX_OUTPUT_BYTES });
    await awaitSharedInterrupt(result);
    if (result.startError === 'ENOENT') {
      throw new LappingError('git could not be started.', 'Install git 2.39 or later and put it on PATH.');
    }
    return { exitCode: result.exitCode, stdout: result.stdout, stderr: result.startError ?? result.stderr.toString() };
  }

  /** The output as it comes, for a command that only reads. Leaving the loop early ends git. */
  async *chunks(args: readonly string[], options: GitOptions = {}): AsyncGenerator<Buffer> {
    const [program, allArgs, common] = this.invocation(args, options);
    const child = execa(program, allArgs, {
      ...common,
      extendEnv: false,
      stdin: options.input === undefined ? 'ignore' : 'pipe',
      buffer: { stdout: false },
      reject: false,
    });
    let isRead = false;
    try {
      yield* child.stdout;
      isRead = true;
    } finally {
      if (!isRead) child.kill();
    }
    const result = await child;
    await awaitSharedInterrupt(result);
    if (result.exitCode !== 0) throw gitFailure(args[0], result.stderr);
  }

  async bytes(args: readonly string[], options?: GitOptions): Promise<Buffer> {
    const result = await this.attempt(args, options);
    if (result.exitCode !== 0) throw gitFailure(args[0], result.stderr);
    return result.stdout;
  }

  async line(args: readonly string[], options?: GitOptions): Promise<string> {
    return (await this.bytes(args, options)).toString('utf8').replace(/\n$/, '');
  }

  /** For a lookup where exit 1 means "there is none". */
  async lineIfAny(args: readonly string[]): Promise<string | null> {
    const result = await this.attempt(args);
    if (result.exitCode === 1) return null;
    if (result.exitCode !== 0) throw gitFailure(args[0], result.stderr);
    return result.stdout.toString('utf8').replace(/\n$/, '');
  }

  /** The id of the object that a revision names, if there is one. */
  resolve(revision: string): Promise<string | null> {
    return this.lineIfAny(['rev-parse', '--quiet', '--verify', revision]);
  }

  /** For commands run with `-z`. */
  async fields(args: readonly string[], options?: GitOptions): Promise<string[]> {
    return (await this.bytes(args, options)).toString('utf8').split('\0').slice(0, -1);
  }
}

let found: { searchPath: string | undefined; program: string | undefined } | undefined;

function findGit(): string {
  const searchPath = process.env.PATH;
  if (!found?.program || found.searchPath !== searchPath) found = { searchPath, program: findProgram('git') };
  return found.program ?? 'git';
}

export function nulTerminated(items: Iterable<string>): string {
  return [...items].map((item) => `${item}\0`).join('');
}

export function gitFailure(command: string | undefined, stderr: string): LappingError {
  // Git names a stale lock first, and then gives several lines of advice.
  const lock = /^.*Unable to create '.*\.lock'.*$/m.exec(stderr)?.[0];
  return new LappingError(
    `git ${command} failed: ${tailOf(lock ?? stderr) || 'it gave no reason'}`,
    systemSuggestion(stderr) ?? 'Mend what git reports (`git status` and `git fsck` help to find it), then try again.',
  );
}
