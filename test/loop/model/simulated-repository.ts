import { BASE, CHANGED } from './world.mjs';

/** A repository in memory. A tree's id stands for its content, as in git. */
export class SimulatedRepository {
  private readonly trees = [];
  private readonly ids = new Map();
  disk = { ...CHANGED };
  commits = 0;

  constructor(mode) {
    this.headTree = this.store(mode === 'pre-commit' ? BASE : CHANGED);
  }

  store(files) {
    const key = JSON.stringify(files);
    if (!this.ids.has(key)) this.ids.set(key, `tree${this.trees.push({ ...files }) - 1}`);
    return this.ids.get(key);
  }

  files(tree) {
    return this.trees[tree.slice('tree'.length)];
  }

  changedPaths(from, to) {
    return Object.keys(BASE).filter((path) => this.files(from)[path] !== this.files(to)[path]);
  }

  /** The difference between two trees on a third; undefined when a file has changed on both sides. */
  replay(from, to, onto) {
    const paths = this.changedPaths(from, to);
    if (this.changedPaths(from, onto).some((path) => paths.includes(path))) return undefined;
    return this.store({
      ...this.files(onto),
      ...Object.fromEntries(paths.map((path) => [path, this.files(to)[path]])),
    });
  }

  write(from, to) {
    for (const path of this.changedPaths(from, to)) this.disk[path] = this.files(to)[path];
  }

  commit(tree) {
    this.headTree = tree;
    this.commits++;
  }

  snapshot(tree = this.store(this.disk)) {
    const { headTree, commits } = this;
    return {
      head: `commit${commits}`,
      headTree,
      tree,
      branch: 'work',
      looseFixes: {},
      index: '',
      hooks: '',
      settings: '',
    };
  }
}
