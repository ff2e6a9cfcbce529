import { z } from 'zod';
import { parseJson } from '../model/json.ts';
import { eachLine } from '../model/lines.ts';
import { type Failure, failure } from './agent.ts';

const ANY_JSON = z.unknown();

/** An event that does not parse may have been the answer, and without it an earlier remark would be taken for one. */
export function findDamagedEvent(stream: string): Failure | undefined {
  for (const line of eachLine(stream)) {
    const isEvent = line.startsWith('{') || line.includes('"type":');
    if (isEvent && parseJson(line, ANY_JSON) === undefined)
      return failure('malformed', 'its stream of events is damaged');
  }
  return undefined;
}
