import { Argument, type Command } from 'commander';
import { COMPLETE_COMMAND, SCHEMA_NAMES, type SchemaName, SHELLS, type Shell } from '../tool-names.ts';
import { examples } from './examples.ts';

export function defineTools(program: Command): void {
  program
    .command('completion')
    .description('print the completion script for a shell')
    .addArgument(new Argument('<shell>', 'the shell').choices(SHELLS))
    .addHelpText(
      'after',
      examples({
        'eval "$(lapping completion bash)"': 'in ~/.bashrc',
        'eval "$(lapping completion zsh)"': 'in ~/.zshrc, after compinit',
        'lapping completion fish | source': 'in ~/.config/fish/config.fish',
      }),
    )
    .action(async (shell: Shell, _, command: Command) => {
      const { completion } = await import('../commands/completion.ts');
      completion(command.optsWithGlobals(), shell);
    });

  program.command(`${COMPLETE_COMMAND} [words...]`, { hidden: true }).action(async (words: string[]) => {
    const { completeWords } = await import('../commands/completion.ts');
    await completeWords(program, words);
  });

  program
    .command('schema')
    .description('print the JSON Schema of the settings or the report')
    .addArgument(new Argument('<name>', 'what it describes').choices(SCHEMA_NAMES))
    .addHelpText(
      'after',
      examples({
        'lapping schema settings': 'for your editor',
        'lapping schema report': 'for programs that read --format json',
      }),
    )
    .action(async (name: SchemaName) => {
      const [{ jsonSchema }, { printJson }] = await Promise.all([import('../json-schemas.ts'), import('../output.ts')]);
      printJson(jsonSchema(name));
    });
}
