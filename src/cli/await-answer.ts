import { isCancel } from '@clack/prompts';

/** Ctrl-C or Ctrl-D at a prompt interrupts the command. */
export async function awaitAnswer<Value>(
  prompt: Promise<Value>,
  controller: AbortController,
): Promise<Exclude<Value, symbol>> {
  // After Ctrl-D the prompt never answers, and leaves the process with nothing to wait for.
  const interrupt = (): void => controller.abort();
  process.once('beforeExit', interrupt);
  const value = await prompt.finally(() => process.off('beforeExit', interrupt));
  if (isCancel(value)) controller.abort();
  controller.signal.throwIfAborted();
  return value as Exclude<Value, symbol>;
}
