import { resolve } from 'node:path';
import type { ToolKind } from '@agentclientprotocol/sdk';
import { z } from 'zod';
import { isEditingRole } from '../../model/call.ts';
import { relativeInside } from '../../model/paths.ts';
import { unique } from '../../model/text.ts';
import { namesFile } from '../../process/files.ts';
import { tailOf } from '../../process/run-program.ts';
import type { AgentRequest, Answer } from '../agent.ts';
import { type Denial, sortDenials } from '../denials.ts';
import { wasGiven } from '../launch.ts';

const READING: readonly string[] = ['read', 'search'] satisfies ToolKind[];
const EDITING: readonly string[] = ['edit', 'delete', 'move'] satisfies ToolKind[];
const REACHING_OUT: readonly string[] = ['execute', 'fetch'] satisfies ToolKind[];
/** The protocol leaves a tool's input to the agent, and not all of them repeat its paths under `locations`. */
const PATH_KEY = /(path|file|filename|dir|directory)s?$|^(source|destination)$/i;

export const toolCallSchema = z.object({
  toolCallId: z.string(),
  kind: z.string().nullish(),
  status: z.string().nullish(),
  title: z.string().nullish(),
  locations: z.array(z.object({ path: z.string() })).nullish(),
  content: z.array(z.object({ path: z.string().optional() })).nullish(),
  rawInput: z.unknown().optional(),
});
type Report = z.infer<typeof toolCallSchema>;

interface ToolCall {
  /** All that it was said to be, so that a command cannot pass for a read in the request. */
  kinds: string[];
  paths: string[];
  title?: string;
  status?: string;
  isDenied?: boolean;
}

/** What an agent says that its tools do, and what its role lets it do. */
export class ToolCalls {
  private readonly calls = new Map<string, ToolCall>();

  constructor(private readonly request: AgentRequest) {}

  /** Each report holds only what has changed. */
  record({ toolCallId, kind, status, title, locations, content, rawInput }: Report): ToolCall {
    const call = this.calls.get(toolCallId) ?? { kinds: [], paths: [] };
    const named = [
      ...[...(locations ?? []), ...(content ?? [])].flatMap(({ path }) => path ?? []),
      ...Object.entries(rawInput ?? {}).flatMap(([key, value]) =>
        PATH_KEY.test(key) ? [value].flat().filter((each) => typeof each === 'string') : [],
      ),
    ];
    call.kinds = unique([...call.kinds, ...(kind && kind !== 'other' ? [kind] : [])]);
    // A tool may take `~` for the home folder, which lies outside.
    call.paths = unique([
      ...call.paths,
      ...named.map((path) => resolve(path.startsWith('~') ? '/' : this.request.copy, path)),
    ]);
    call.title = title || call.title;
    call.status = status ?? call.status;
    this.calls.set(toolCallId, call);
    return call;
  }

  /** `canAllow` is false where the agent offers no way to allow this one call alone. */
  decide(report: Report, canAllow: boolean): boolean {
    const call = this.record(report);
    const isAllowed = canAllow && this.isPermitted(call);
    call.isDenied ||= !isAllowed;
    return isAllowed;
  }

  private isPermitted(call: ToolCall): boolean {
    const { request } = this;
    if (isOnly(call, READING)) return call.paths.every((path) => wasGiven(path, request.copy, request));
    if (!isEditingRole(request.role) || !isOnly(call, [...READING, ...EDITING])) return false;
    return call.paths.length > 0 && call.paths.every((path) => this.isInCopy(path));
  }

  private isInCopy(path: string): boolean {
    return relativeInside(this.request.copy, path) !== undefined;
  }

  private get completed(): ToolCall[] {
    return [...this.calls.values()].filter(({ status }) => status === 'completed');
  }

  /** What no snapshot of the copy would show: an edit elsewhere, or anything done in spite of a refusal. */
  findBreach(): string | undefined {
    for (const call of this.completed) {
      const outside = call.paths.find((path) => !this.isInCopy(path));
      if (outside && call.kinds.some((kind) => EDITING.includes(kind))) return `changed ${outside}, outside its copy`;
      if (call.isDenied && !isOnly(call, READING)) return `went ahead with ${describe(call)}, which it was denied`;
    }
    return undefined;
  }

  /** `attached` came with the prompt, so nothing is lost where they cannot be read again. */
  summarize(attached: readonly string[]): Pick<Answer, 'deniedReads' | 'notes'> {
    const had = new Set([...attached, ...this.completed.flatMap((call) => (isOnly(call, READING) ? call.paths : []))]);
    const denials = [...this.calls.values()].flatMap((call): Denial[] => {
      const isRead = isOnly(call, READING);
      if (!isRead) return call.isDenied ? [{ tool: describe(call), path: '', isRead }] : [];
      // An agent's own refusal looks like any other failure, such as that of a file which is not there.
      const failed = call.status === 'failed' ? call.paths.filter(namesFile) : [];
      const refused = call.isDenied ? (call.paths.length > 0 ? call.paths : ['.']) : failed;
      return refused.filter((path) => !had.has(path)).map((path) => ({ tool: 'a read', path, isRead }));
    });
    const { deniedReads, notes } = sortDenials(denials, this.request.copy, this.request);
    const unasked = this.completed.filter((call) => call.kinds.some((kind) => REACHING_OUT.includes(kind)));
    return { deniedReads, notes: [...notes, ...unasked.map((call) => `did not ask before ${describe(call)}`)] };
  }
}

function isOnly({ kinds }: ToolCall, wanted: readonly string[]): boolean {
  return kinds.length > 0 && kinds.every((kind) => wanted.includes(kind));
}

function describe({ kinds, title }: ToolCall): string {
  return `its ${[...kinds, 'tool'].join(' ')}${title ? ` (${tailOf(title, 1, 200)})` : ''}`;
}
