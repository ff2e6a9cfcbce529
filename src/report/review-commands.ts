/**
 * Suggestions are written for `finish`. Followed as they stand after a review, a bare `lapping` would fix and commit,
 * and a command without a run's id could pick up a writing run that went on beside it.
 */
export function withReviewCommands(suggestion: string, run: string): string {
  return suggestion
    .replace(/`lapping(?=`| -)/g, '`lapping review')
    .replace(/`lapping resume(?=`| -)/g, `\`lapping resume ${run}`);
}
