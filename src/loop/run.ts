import { join } from 'node:path';
import type { Agent, AgentSetup } from '../agents/agent.ts';
import { createAgent } from '../agents/registry.ts';
import { cacheDirectory } from '../config/user-files.ts';
import { renderContract } from '../contract/render.ts';
import { keepToMaxFiles } from '../diff/max-files.ts';
import { History } from '../git/history.ts';
import { createPathFilter, type PathFilter } from '../git/path-filter.ts';
import type { Repository } from '../git/repository.ts';
import { findReviewable, type Reviewable } from '../git/reviewable.ts';
import { TreeStore } from '../git/tree-store.ts';
import type { Journal } from '../journal/journal.ts';
import type { SetAside } from '../model/change.ts';
import type { RunEvent } from '../model/event.ts';
import type { Halt } from '../model/outcome.ts';
import type { RuleResults } from '../model/rule.ts';
import { type Frozen, fixedPaths, type RunState } from '../model/state.ts';
import { writePrivateFile } from '../process/files.ts';
import type { Asker } from './asker.ts';
import { fold } from './fold/fold.ts';
import { LastComparison } from './last-comparison.ts';
import { unsealAgent } from './run-secrets.ts';

/** Whoever started the run: it can interrupt it, watch it and, at a terminal, answer its questions. */
export interface Host {
  signal: AbortSignal;
  observe(event: RunEvent, state: RunState): void;
  asker?: Asker;
  /** The coding agent that is calling in the user's place. What it decides is recorded as its own. */
  callingAgent?: string;
}

/** Thrown by a step to stop the run in a way that `resume` can go on from. */
export class Halted extends Error {
  constructor(readonly halt: Halt) {
    super(halt.message);
  }
}

export function secondsSince(start: number): number {
  return Math.round(performance.now() - start) / 1000;
}

/** What the steps of one run share. Only `state` outlives the process, by way of the journal. */
export class Run {
  readonly store: TreeStore;
  readonly history: History;
  readonly lastComparison = new LastComparison();
  /** Tracked paths that are not on disk, as of the last freeze. */
  absentPaths: ReadonlySet<string> = new Set();
  /** What the rules made of each version of each file. */
  readonly ruleResults = new Map<string, RuleResults>();
  private readonly agents = new Map<string, Agent>();
  private readonly clockStart: number;
  private lastReviewable?: { key: string; found: Promise<Reviewable> };

  constructor(
    readonly repository: Repository,
    readonly journal: Journal,
    public state: RunState,
    readonly host: Host,
  ) {
    this.store = new TreeStore(repository, journal.directory);
    this.history = new History(repository, this.store.objectEnvironment);
    this.clockStart = performance.now() - state.seconds * 1000;
  }

  /** How long the run has been going, its pauses aside. */
  get seconds(): number {
    return secondsSince(this.clockStart);
  }

  emit(event: RunEvent): void {
    this.journal.append(event);
    this.state = fold(this.state, event);
    this.host.observe(event, this.state);
  }

  note(note: string): void {
    if (!this.state.notes.includes(note)) this.emit({ type: 'noted', note });
  }

  get asker(): Asker | undefined {
    return this.state.plan.neverPrompt ? undefined : this.host.asker;
  }

  get frozen(): Frozen {
    if (!this.state.frozen) throw new Error('A step ran before the change was frozen.');
    return this.state.frozen;
  }

  get workDirectory(): string {
    if (!this.state.workDirectory) throw new Error('A step ran before the work directory was made.');
    return this.state.workDirectory;
  }

  filter(setAside: SetAside = this.frozen.setAside): PathFilter {
    return createPathFilter(this.state.plan.selection, this.state.plan.private, setAside);
  }

  /** As `filter`, but what a fix touched is always chosen: it will be committed, so it must be shown. */
  reviewFilter(setAside?: SetAside): PathFilter {
    const filter = this.filter(setAside);
    const fixed = new Set(fixedPaths(this.state));
    return {
      ...filter,
      isNamed: (path) => fixed.has(path) || filter.isNamed(path),
      isExcluded: (path) => !fixed.has(path) && filter.isExcluded(path),
    };
  }

  /** The change from `base` to `tree`; by default, as it stands now. */
  reviewable(
    base = this.frozen.change.base,
    tree = this.frozen.tree,
    setAside = this.frozen.setAside,
  ): Promise<Reviewable> {
    const key = JSON.stringify([base, tree, setAside.private, this.state.fixes.length]);
    if (this.lastReviewable?.key !== key) {
      const found = this.store
        .treeOf(base)
        .then((baseTree) => findReviewable(this.store, baseTree, tree, this.reviewFilter(setAside)))
        .then((all) => keepToMaxFiles(all, this.state.plan.selection.maxFiles));
      this.lastReviewable = { key, found };
    }
    return this.lastReviewable.found;
  }

  agent(name: string): Agent {
    const agent = this.agents.get(name) ?? createAgent(this.setupOf(name));
    this.agents.set(name, agent);
    return agent;
  }

  setupOf(name: string): AgentSetup {
    return {
      name,
      settings: unsealAgent(this.state.plan.agents[name] ?? {}, this.journal),
      workDirectory: this.workDirectory,
      cacheDirectory: cacheDirectory(),
      signal: this.host.signal,
    };
  }

  /** Writes the contract to the work directory, and beside the journal, where it outlives the run. */
  writeContract(): void {
    if (!this.state.contract) return;
    const text = renderContract(this.state.contract.terms);
    for (const folder of [this.workDirectory, this.journal.directory])
      writePrivateFile(join(folder, 'contract.md'), text);
  }
}
