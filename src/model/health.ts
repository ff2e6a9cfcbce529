import type { Problem } from './error.ts';

export const DIAGNOSIS_VERSION = 1;

/** `note` says what holds where there is nothing to try. `not-checked` is neither good nor bad. */
export type HealthStatus = 'ok' | 'note' | 'not-checked' | 'warning' | 'fault';

export interface Observation {
  status: HealthStatus;
  detail: string;
  remedy?: string;
}

export interface HealthCheck<Name extends string = string> extends Observation {
  name: Name;
}

/** What is said of every vendor that is installed, in order. */
export const VENDOR_CHECKS = [
  'installed',
  'version',
  'flags',
  'reachable',
  'signed-in',
  'sandbox',
  'model',
  'quota',
] as const;
export type VendorCheck = (typeof VENDOR_CHECKS)[number];

export interface AgentHealth {
  name: string;
  label: string;
  kind: 'vendor' | 'command';
  /** `unconfirmed` has no fault, but something that a call depends on was not checked. */
  state: 'ready' | 'unconfirmed' | 'faulty' | 'not-installed';
  version?: string;
  testedVersion?: string;
  /** The one that would review. */
  model?: string;
  checks: HealthCheck<VendorCheck>[];
}

export interface StageOutlook {
  name: string;
  /** Absent for the rules. */
  cap?: number;
  required: boolean;
  skipped?: string;
}

export interface Diagnosis {
  formatVersion: typeof DIAGNOSIS_VERSION;
  /** Other than `ready`, it is the verdict that the set-up would give a run. */
  verdict: 'ready' | 'error' | 'incomplete' | 'paused';
  machine: HealthCheck[];
  agents: AgentHealth[];
  /** Null while the settings cannot be used. */
  stages: StageOutlook[] | null;
  /** The faults that stand in a run's way. */
  problems: Problem[];
}

export function observe(status: HealthStatus, detail: string, remedy?: string): Observation {
  return { status, detail, remedy };
}

export function isFault({ status }: Observation): boolean {
  return status === 'fault';
}

export function versionIn(text: string): string | undefined {
  return /\d+\.\d+\.\d+(-[\w.]{1,30})?/.exec(text)?.[0];
}

/** A pre-release comes before its release. */
export function isOlder(version: string, than: string): boolean {
  const [own = '', preRelease] = version.split('-');
  const order = own.localeCompare(than, 'en', { numeric: true });
  return order === 0 ? preRelease !== undefined : order < 0;
}
