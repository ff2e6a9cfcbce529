// One line for each vendor. All else about it is in the file that the line names.
export { claude } from './claude/adapter.ts';
export { codex } from './codex/adapter.ts';
export { gemini } from './gemini/adapter.ts';
export { opencode } from './opencode/adapter.ts';
