import { isOlder, type Observation, observe, versionIn } from '../../model/health.ts';
import { count } from '../../model/text.ts';
import { basicEnvironment } from '../../process/environment.ts';
import type { ProgramResult } from '../../process/run-program.ts';
import { type AgentSetup, type Failure, failure, type Probes, type Vendor } from '../agent.ts';
import { describeExit, isFailure, launch } from '../launch.ts';

function installTested({ installCommand, testedVersion }: Vendor): string {
  return `\`${installCommand}${installCommand.startsWith('npm ') ? `@${testedVersion}` : ''}\``;
}

export function howToReinstall(vendor: Vendor): string {
  return `Install the tested version: ${installTested(vendor)}.`;
}

async function query(vendor: Vendor, setup: AgentSetup, args: readonly string[]): Promise<ProgramResult | Failure> {
  const env = vendor.probes?.environment(setup) ?? basicEnvironment();
  const command = [vendor.program, ...args];
  const result = await launch(setup, { command, env });
  if (isFailure(result) ? result.cause === 'timeout' : result.exitCode === 0) return result;
  const reason = isFailure(result) ? result.reason : `\`${command.join(' ')}\` ${describeExit(result)}`;
  return failure('not-ready', reason, howToReinstall(vendor));
}

export async function checkVersion(
  vendor: Vendor,
  setup: AgentSetup,
): Promise<(Observation & { version?: string }) | Failure> {
  const result = await query(vendor, setup, ['--version']);
  if (isFailure(result)) return result;
  const { testedVersion } = vendor;
  const version = versionIn(result.stdout);
  if (version === testedVersion) return { ...observe('ok', `${version}, the tested one`), version };
  const detail = version
    ? `${version}, ${isOlder(version, testedVersion) ? 'older' : 'newer'} than the tested ${testedVersion}`
    : `it printed no version number; ${testedVersion} is tested`;
  return { ...observe('warning', detail, `If runs fail, install that one: ${installTested(vendor)}.`), version };
}

/** The flags that a help text defines. One that is only mentioned may be gone, but `--name[-file]` has no other trace. */
function flagsIn(help: string): Set<string> {
  const columns = [...help.matchAll(/^ {0,8}(-\S+(?: \S+)*)/gm)].map(([, column = '']) => column);
  const variants = [...help.matchAll(/(--[\w-]{1,60})\[(-\w+)\]/g)].map(([, flag, ending]) => `${flag}${ending}`);
  return new Set([...columns.flatMap((column) => column.match(/(?<![\w-])--?[a-z][\w-]*/gi) ?? []), ...variants]);
}

export async function checkFlags(vendor: Vendor, probes: Probes, setup: AgentSetup): Promise<Observation | Failure> {
  const result = await query(vendor, setup, probes.help);
  if (isFailure(result)) return result;
  const listed = flagsIn(`${result.stdout}\n${result.stderr}`);
  const missing = probes.flags.filter((flag) => !listed.has(flag));
  if (missing.length > 0) return observe('fault', `its help lacks ${missing.join(', ')}`, howToReinstall(vendor));
  const refusal = await probes.tryOptions?.(setup);
  if (refusal) return refusal;
  return observe('ok', `its help lists the ${count(probes.flags.length, 'flag')} that lapping passes`);
}
