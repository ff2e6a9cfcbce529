import { join } from 'node:path';
import { z } from 'zod';
import { LappingError } from '../model/error.ts';
import { parseJson } from '../model/json.ts';
import { readTextIfPresent, writePrivateFile } from '../process/files.ts';

const SEAL = /\[secret (\d+)\]/g;

const sealedSchema = z.object({ formatVersion: z.literal(1), secrets: z.array(z.string()) });

export function holdsSeal(text: string): boolean {
  return text.search(SEAL) >= 0;
}

/**
 * The secrets in a run's commands, which `resume` needs as they were typed. They are kept here alone: the journal,
 * and so every report and prompt, has a numbered seal such as `[secret 1]` in the place of each.
 */
export class SealedSecrets {
  readonly secrets: string[];
  private readonly file: string;

  constructor(runDirectory: string) {
    this.file = join(runDirectory, 'sealed.json');
    this.secrets = parseJson(readTextIfPresent(this.file) ?? '{}', sealedSchema)?.secrets ?? [];
  }

  /** Numbered in order, so that the same settings give the same commands in every run. */
  seal(secret: string): string {
    if (!this.secrets.includes(secret)) {
      this.secrets.push(secret);
      writePrivateFile(this.file, JSON.stringify({ formatVersion: 1, secrets: this.secrets }));
    }
    return `[secret ${this.secrets.indexOf(secret) + 1}]`;
  }

  unseal(command: string): string {
    return command.replace(SEAL, (_, number: string) => {
      const secret = this.secrets[Number(number) - 1];
      if (secret !== undefined) return secret;
      throw new LappingError(
        `The secret in \`${command}\` was kept in ${this.file}, which is gone or damaged.`,
        'Start a new run with `lapping`, and give `--contract` again if the command is under Done when.',
      );
    });
  }
}
