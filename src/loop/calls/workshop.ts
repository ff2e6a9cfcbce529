import { join } from 'node:path';
import { readDependencySources } from '../../agents/dependency-sources.ts';
import { type Briefing, Materials } from '../../agents/materials.ts';
import type { NumberedPart, ReviewAssignment } from '../../agents/prompts.ts';
import { isVendorSetupPath } from '../../agents/registry.ts';
import type { Templates } from '../../agents/templates.ts';
import { renderContract } from '../../contract/render.ts';
import { splitIntoParts } from '../../diff/parts.ts';
import { bytesOf } from '../../diff/size.ts';
import { Copy, type CopyEdits } from '../../git/copy.ts';
import { findReviewable, type Reviewable } from '../../git/reviewable.ts';
import { findIgnored } from '../../git/worktree.ts';
import { allEnded } from '../../model/all-ended.ts';
import { countOccurrences } from '../../model/lines.ts';
import { isCredentialPath } from '../../model/path-kinds.ts';
import type { PathMatcher } from '../../model/paths.ts';
import { abbreviate } from '../../model/short-ids.ts';
import type { Frozen } from '../../model/state.ts';
import { maskSecrets } from '../../rules/mask.ts';
import { readProjectRules } from '../project-rules.ts';
import type { Run } from '../run.ts';
import { unchosenWithSecrets } from '../steps/scan-secrets.ts';

const MAX_LOGGED_COMMITS = 500;

/** Everything that agents are given: the copy, the materials beside it and the prompt templates. */
export class Workshop {
  readonly copy: Copy;
  private readonly materials: Materials;
  /** Undefined until the materials that hold for the whole change are written, and again once they are tampered with. */
  private lasting?: Pick<Briefing, 'rules' | 'otherRuleFiles'>;
  private laidOutFor?: Frozen;
  private withheld?: Set<string>;
  private readonly writtenBases = new Set<string>();

  constructor(
    private readonly run: Run,
    directory: string,
    readonly templates: Templates,
  ) {
    this.copy = new Copy(join(directory, 'copy'), run.store);
    this.materials = new Materials(join(directory, 'materials'));
  }

  /** Brings the copy and the materials to the current tree. This is the snapshot before a call, or before several at once. */
  async prepare(): Promise<void> {
    const { run } = this;
    const filter = run.reviewFilter();
    const reviewable = await run.reviewable();
    const { frozen } = run;
    // In a build the change grows with each round, and the next step has another base.
    if (this.laidOutFor?.change !== frozen.change) [this.lasting, this.withheld] = [undefined, undefined];
    const isWithheld = await this.findWithheld();
    const isReady = this.laidOutFor === frozen && this.copy.wasJustIntact;
    await allEnded([
      isReady ||
        this.copy.give(frozen.tree, (path) => filter.isPrivate(path) || isVendorSetupPath(path) || isWithheld(path)),
      this.writeMaterials(reviewable),
    ]);
    this.laidOutFor = frozen;
  }

  private async writeMaterials(reviewable: Reviewable): Promise<void> {
    this.lasting ??= await this.writeLasting(reviewable);
    await this.writeBases(reviewable);
  }

  /** What one call is told. It only adds to the materials, so other calls may be going on. */
  async brief({ lastSeenTree, part, lens }: Partial<ReviewAssignment> = {}): Promise<Briefing> {
    const { run, materials, lasting = { rules: [], otherRuleFiles: [] } } = this;
    const { change } = run.frozen;
    const reviewable = await run.reviewable();
    const diff = part?.diff ?? joinPatches(reviewable);
    const since = await this.diffSince(lastSeenTree);
    return {
      ...lasting,
      range: `${change.baseName}${change.base ? ` (${abbreviate(change.base)})` : ''} to the current code: ${change.coverage}`,
      copy: this.copy.directory,
      directory: materials.directory,
      diffPath: materials.write(part ? `part-${part.number}.diff` : 'change.diff', diff),
      diffLines: countOccurrences(diff, '\n'),
      // Finders read side by side, and each may have last seen another tree.
      sincePath: since ? materials.write(`${lens ? `${lens}-` : ''}since-last-review.diff`, since) : undefined,
      files: part?.files ?? reviewable.files.map(({ path }) => path),
      notShown: reviewable.skipped.flatMap(({ path, reason }) => (reason === 'private' ? [] : path)),
      contract: run.state.contract && renderContract(run.state.contract.terms),
      attach: (name, content) => materials.write(name, content),
    };
  }

  /** The parts in which a reviewer has to read the change. None when it fits one call, or when what is new to it does. */
  async divide(limit: number, lastSeenTree?: string): Promise<NumberedPart[]> {
    const { files } = await this.run.reviewable();
    if (bytesOf(files) <= limit) return [];
    const since = await this.diffSince(lastSeenTree);
    if (since && Buffer.byteLength(since) <= limit) return [];
    return splitIntoParts(files, limit).map((part, index, { length }) => ({ ...part, number: index + 1, of: length }));
  }

  private async diffSince(tree: string | undefined): Promise<string | undefined> {
    const { run } = this;
    if (!tree) return undefined;
    const cut = new Set(run.frozen.change.skipped.flatMap(({ path, reason }) => (reason === 'max-files' ? path : [])));
    const since = await findReviewable(run.store, tree, run.frozen.tree, run.reviewFilter());
    return joinPatches({ ...since, files: since.files.filter(({ path }) => !cut.has(path)) });
  }

  /** Tracked, but not in the copy: not on disk, or unchosen and holding a secret. */
  async findWithheld(): Promise<PathMatcher> {
    const { run } = this;
    this.withheld ??= await unchosenWithSecrets(
      run,
      (await run.reviewable()).unchosen.filter((path) => !run.absentPaths.has(path)),
    );
    const { withheld } = this;
    return (path) => run.absentPaths.has(path) || withheld.has(path);
  }

  /** What a fixer wrote, by blob. The gate refuses a private or ignored path whatever it holds, so that is not even read. */
  async readWritten({ changes }: CopyEdits): Promise<Map<string, Buffer>> {
    const { isPrivate } = this.run.filter();
    const added = changes.flatMap(({ path, before }) => (before ? [] : path));
    const ignored = added.length > 0 ? await findIgnored(this.run.repository, added) : new Set();
    return this.copy.readWritten(
      changes.filter(
        ({ path, before }) => !isPrivate(path) && (before || !(ignored.has(path) || isCredentialPath(path))),
      ),
    );
  }

  /** The snapshot after a call: what differs from what `prepare` laid out. */
  async inspect(): Promise<CopyEdits & { materialsChanged: string[] }> {
    const materialsChanged = this.materials.changed();
    if (materialsChanged.length > 0) this.lasting = undefined;
    return { ...(await this.copy.measure()), materialsChanged };
  }

  private async writeLasting({ files }: Reviewable): Promise<Pick<Briefing, 'rules' | 'otherRuleFiles'>> {
    const { run, materials } = this;
    const { change, snapshot, tree } = run.frozen;
    materials.clear();
    this.writtenBases.clear();
    const [commits, rules, texts] = await Promise.all([
      run.history.commits(change.base, snapshot.head, MAX_LOGGED_COMMITS),
      readProjectRules(run),
      run.store.readTexts(
        tree,
        files.map(({ path }) => path),
      ),
    ]);
    const log = commits.map(
      ({ id, subject, body }) => `commit ${id}\n\n${`${subject}\n\n${body}`.trim().replace(/^/gm, '    ')}\n`,
    );
    materials.write('log.txt', (await maskSecrets(log.join('\n'))) || 'The change has no commits yet.\n');
    for (const [name, content] of readDependencySources(run.repository.root, texts, run.filter().isPrivate)) {
      materials.write(join('dependencies', name), content);
    }
    return {
      rules: rules.quoted,
      otherRuleFiles: rules.others.map(({ path, text }) => materials.write(join('rules', path), text)),
    };
  }

  private async writeBases({ files }: Reviewable): Promise<void> {
    const missing = files
      .flatMap(({ path, oldPath = path, before }) => (before ? { path: oldPath, id: before.id } : []))
      .filter(({ path }) => !this.writtenBases.has(path));
    const contents = await this.run.store.readMany(missing.map(({ id }) => id));
    for (const { path, id } of missing) {
      this.materials.write(join('base', path), contents.get(id) ?? '');
      this.writtenBases.add(path);
    }
  }
}

function joinPatches({ files }: Reviewable): string {
  return files.map(({ patch }) => patch).join('');
}
