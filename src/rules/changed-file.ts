import { eachChangedLine } from '../diff/hunks.ts';
import { withoutBom } from '../model/text.ts';
import { blankOut, type Dialect, dialectOf, isJavaScriptGrammar, type Passage } from '../syntax/non-code.ts';
import { type Grammar, grammarOf, parseSource, type SyntaxNode } from '../syntax/parse.ts';
import { isCheapToParse } from '../syntax/parse-cost.ts';
import { isPagePath, passagesOfHunks, passagesOfJavaScript, passagesOfPage } from '../syntax/read-passages.ts';
import { scanPassages } from '../syntax/scan-passages.ts';
import type { ScannedFile } from './secrets.ts';

const HUNK_HEADER = /(?<=^|\n)@@ -\d+(?:,\d+)? \+(\d+)(?:,(\d+))?/g;

/** Lines from `first` to `last`, counted from 1. */
export interface LineRange {
  first: number;
  last: number;
}

/** A file as the rules read it. What is costly is worked out when a rule first asks, and once. */
export class ChangedFile {
  readonly path: string;
  readonly text: string;
  /** As they stand in the file, with any carriage return. */
  readonly lines: string[];
  readonly added: number[] = [];
  /** Each with the number of the line that now follows it. */
  readonly removed: { before: number; text: string }[] = [];
  readonly dialect: Dialect | undefined;
  readonly grammar: Grammar | undefined;
  /** Set when nothing else of the file is known. */
  readonly hunks: LineRange[] | undefined;
  readonly #isAdded: Uint8Array;
  readonly #starts: Uint32Array;
  #tree?: Promise<SyntaxNode>;
  #passages?: Promise<Passage[]>;
  #code?: string;

  constructor({ path, text, patch, isPartial }: ScannedFile) {
    this.path = path;
    this.text = withoutBom(text);
    this.lines = this.text.split('\n');
    this.dialect = dialectOf(path, this.text);
    this.grammar = grammarOf(path);
    this.#isAdded = new Uint8Array(this.lines.length + 1);
    this.#starts = new Uint32Array(this.lines.length + 1);
    this.lines.forEach((line, index) => {
      this.#starts[index + 1] = (this.#starts[index] ?? 0) + line.length + 1;
    });
    if (patch === undefined) this.#isAdded.fill(1, 1, this.lines.length + (this.text.endsWith('\n') ? 0 : 1));
    else this.#readPatch(patch);
    this.#isAdded.forEach((isAdded, line) => {
      if (isAdded) this.added.push(line);
    });
    this.hunks = isPartial && patch !== undefined && !/^@@ -0,0 /m.test(patch) ? hunksOf(patch) : undefined;
  }

  #readPatch(patch: string): void {
    let growth = 0;
    for (const { kind, number, text } of eachChangedLine(patch)) {
      if (kind === 'added') this.#isAdded[number] = 1;
      else this.removed.push({ before: number + growth, text });
      growth += kind === 'added' ? 1 : -1;
    }
  }

  isAdded(line: number): boolean {
    return this.#isAdded[line] === 1;
  }

  line(number: number): string {
    return (this.lines[number - 1] ?? '').replace(/\r$/, '');
  }

  startOf(line: number): number {
    return this.#starts[line - 1] ?? this.text.length + 1;
  }

  lineAt(offset: number): number {
    let [low, high] = [1, this.lines.length];
    while (low < high) {
      const middle = (low + high + 1) >>> 1;
      if (this.startOf(middle) <= offset) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  /** The file as it was before the change. */
  oldText(): string {
    const lines: string[] = [];
    let next = 0;
    for (let line = 1; line <= this.lines.length + 1; line++) {
      for (let gone = this.removed[next]; gone && gone.before <= line; gone = this.removed[++next])
        lines.push(gone.text);
      if (!this.isAdded(line)) lines.push(this.line(line));
    }
    return lines.join('\n');
  }

  /** The cheap test that comes before any parsing. */
  adds(pattern: RegExp): boolean {
    return this.added.some((line) => pattern.test(this.lines[line - 1] ?? ''));
  }

  /** Undefined when there is no grammar, the file is too large, or only its hunks are known. */
  tree(): Promise<SyntaxNode> | undefined {
    if (!this.grammar || this.hunks) return undefined;
    if (!this.#tree && !isCheapToParse(this.text)) return undefined;
    this.#tree ??= parseSource(this.grammar, this.text);
    return this.#tree;
  }

  /** The comments and strings, in source order. None in a language that is not known here. */
  passages(): Promise<Passage[]> {
    this.#passages ??= this.#findPassages();
    return this.#passages;
  }

  async #findPassages(): Promise<Passage[]> {
    const { path, text, dialect, grammar, hunks } = this;
    if (!dialect) return [];
    if (hunks) {
      const spans = hunks.map(({ first, last }) => ({ start: this.startOf(first), end: this.startOf(last + 1) - 1 }));
      return passagesOfHunks(path, text, dialect, spans);
    }
    if (isPagePath(path)) return passagesOfPage(path, text);
    const root = isJavaScriptGrammar(path) ? await this.tree() : undefined;
    return (root && grammar && passagesOfJavaScript(root, grammar)) ?? scanPassages(text, dialect);
  }

  /** The text with its comments and strings blanked out. */
  async code(): Promise<string> {
    this.#code ??= blankOut(this.text, await this.passages());
    return this.#code;
  }
}

function hunksOf(patch: string): LineRange[] {
  const hunks: LineRange[] = [];
  for (const [, start, length = '1'] of patch.matchAll(HUNK_HEADER)) {
    const [first, last] = [Number(start), Number(start) + Number(length) - 1];
    if (last >= first && first > (hunks.at(-1)?.last ?? 0)) hunks.push({ first, last });
  }
  return hunks;
}
