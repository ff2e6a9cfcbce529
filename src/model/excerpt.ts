export interface ExcerptLine {
  number: number;
  /** Null for a line that may hold a secret. */
  text: string | null;
  /** The finding is about it; the others stand around those. */
  isMarked: boolean;
}

/** The code beside a finding, as it was reviewed. It is read when a page is made, and never stored. */
export type Excerpt = ExcerptLine[];

/** By the finding's id. One whose code cannot be shown has none. */
export type Excerpts = ReadonlyMap<string, Excerpt>;

export interface Place {
  file: string;
  line: number;
}
