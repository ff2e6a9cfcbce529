import { parse } from 'jsonc-parser';
import { z } from 'zod';
import { decodeUserText } from '../model/encoding.ts';
import { withForwardSlashes } from '../model/paths.ts';
import type { StandIns } from '../model/stand-ins.ts';
import { unique } from '../model/text.ts';
import { isFile } from '../process/files.ts';
import { readUserFile } from './user-files.ts';

const privateListSchema = z.object({ private: z.array(z.string()) });

/** Nothing else of the file is used, so a mistake elsewhere in it does not matter here. */
function privateListIn(text: string): string[] {
  return (privateListSchema.safeParse(parse(text)).data?.private ?? []).map(withForwardSlashes);
}

export function readPrivateList(file: string): string[] {
  return isFile(file) ? privateListIn(readUserFile(file, 'settings file')) : [];
}

/** For a file that may be the author's, who must not be able to stop a review by breaking it. */
export function readPrivateListIfSound(file: string): string[] {
  return orNone(() => readPrivateList(file));
}

function orNone(read: () => string[]): string[] {
  try {
    return read();
  } catch {
    return [];
  }
}

/**
 * Tells the reviewed commits' `private` globs, which would hide files from their review, from those that others have
 * added since. The base's settings lack both, and the review of an old range must not show what is private today.
 */
export async function sortPrivateGlobs(
  file: string,
  standIns: StandIns,
  standIn: string | undefined,
): Promise<{ authors: string[]; later: string[] }> {
  const { checkedOut, contents } = await standIns.versionsOf(file);
  const written = contents.flatMap((content) => orNone(() => privateListIn(decodeUserText(content))));
  if (standIn === undefined) return { authors: unique(written), later: [] };
  const later = checkedOut ? readPrivateListIfSound(checkedOut).filter((glob) => !written.includes(glob)) : [];
  const others = readPrivateListIfSound(file).filter((glob) => !later.includes(glob));
  return { authors: unique([...written, ...others]), later };
}
