// Apart from the schemas, so that `--help` and `--version` load none of those.

export const DEFAULT_ROUNDS = 3;
export const DEFAULT_THRESHOLD = 8;
export const MAX_ROUNDS = 20;
export const TOP_SCORE = 10;
export const MAX_AXES = 12;
export const AXIS_NAME = /^\p{L}[\p{L}\p{N} &_-]{0,59}$/u;
