import { eachLine } from '../model/lines.ts';

// Parsed JSON can take thirty times the memory of its text, and a list of what is wrong with it far more.
const MAX_TEXT_LENGTH = 8 * 1024 * 1024;
const MAX_EVENTS_LENGTH = 24 * 1024 * 1024;
const MAX_STREAM_VALUES = 200_000;
const MAX_ANSWER_VALUES = 100_000;
const MAX_DEPTH = 200;

export const SHORTER_OUTPUT = 'Review the change in parts with `-- PATH...`, or have the agent print less.';

/** The limit that all of a program's output is past, if any. */
export function excessInOutput(output: string): string | undefined {
  let room = MAX_STREAM_VALUES;
  let eventsLength = 0;
  for (const line of eachLine(output)) {
    if (line.length > MAX_TEXT_LENGTH) return 'a line longer than the limit of 8 MB';
    if (line.startsWith('{')) eventsLength += line.length;
    if (eventsLength > MAX_EVENTS_LENGTH) return 'more than the limit of 24 MB in lines of JSON';
    const { values, depth } = measureJson(line);
    room -= values;
    if (room < 0) return `more than the limit of ${MAX_STREAM_VALUES} JSON values`;
    if (depth > MAX_DEPTH) return `JSON nested deeper than the limit of ${MAX_DEPTH} levels`;
  }
  return undefined;
}

export function excessInAnswer(answer: string): string | undefined {
  return answer.length > MAX_TEXT_LENGTH ? 'it is longer than the limit of 8 MB' : undefined;
}

export function excessInAnswerJson(json: string): string | undefined {
  const { values, depth } = measureJson(json);
  if (values > MAX_ANSWER_VALUES) return `it holds more than the limit of ${MAX_ANSWER_VALUES} JSON values`;
  return depth > MAX_DEPTH ? `its JSON is nested deeper than the limit of ${MAX_DEPTH} levels` : undefined;
}

/** Sizes JSON without building it. Each value but the outermost follows a bracket or a comma. */
function measureJson(text: string): { values: number; depth: number } {
  let [values, level, depth] = [0, 0, 0];
  let isInString = false;
  for (let index = 0; index < text.length; index++) {
    const character = text[index];
    if (character === '"') isInString = !isInString;
    else if (isInString) index += character === '\\' ? 1 : 0;
    else if (character === ',') values++;
    else if (character === '}' || character === ']') level--;
    else if (character === '{' || character === '[') {
      values++;
      depth = Math.max(depth, ++level);
    }
  }
  return { values, depth };
}
