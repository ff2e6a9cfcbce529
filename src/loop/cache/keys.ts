import type { Templates } from '../../agents/templates.ts';
import { identifyCommand } from '../../config/agent-script.ts';
import type { Reviewable } from '../../git/reviewable.ts';
import { CACHE_VERSION } from '../../journal/answer-cache.ts';
import { sha256 } from '../../model/text.ts';
import { packageVersion } from '../../process/package-root.ts';
import type { Run } from '../run.ts';

export function keyOf(...parts: unknown[]): string {
  return sha256(JSON.stringify(parts));
}

/** All that an answer rests on, apart from the question itself. No commit id or message is part of it. */
export class CacheKeys {
  private readonly agents = new Map<string, string>();
  private readonly diffs = new WeakMap<Reviewable, string>();

  constructor(
    private readonly run: Run,
    private readonly templates: Templates,
  ) {}

  ofAgent(name: string): string {
    const command = this.run.state.plan.agents[name]?.command;
    const key =
      this.agents.get(name) ?? keyOf(name, this.run.agent(name).provider, command && identifyCommand(command));
    this.agents.set(name, key);
    return key;
  }

  /** What holds while the change is edited. The base tree stands for the project's rules too, which are read from it. */
  async ofSetting(agent: string): Promise<string> {
    const { store, state, frozen, absentPaths } = this.run;
    const baseTree = await store.treeOf(frozen.change.base);
    const hidden = [state.plan.private.toSorted(), [...absentPaths].sort()];
    const prompts = [CACHE_VERSION, packageVersion(), this.templates.hash];
    return keyOf(prompts, baseTree, state.contract?.hash, hidden, this.ofAgent(agent));
  }

  /** The diff is there beside the tree, since a selection can show less of the same two trees. */
  async ofChange(agent: string): Promise<string> {
    const reviewable = await this.run.reviewable();
    const diff = this.diffs.get(reviewable) ?? keyOf(reviewable.files.map(({ patch }) => sha256(patch)));
    this.diffs.set(reviewable, diff);
    return keyOf(await this.ofSetting(agent), this.run.frozen.tree, diff);
  }
}
