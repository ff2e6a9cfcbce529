/** As `Promise.all`, but a failure is thrown only once all have ended, so that nothing goes on behind whoever handles it. */
export async function allEnded<Tasks extends readonly unknown[] | []>(
  tasks: Tasks,
): Promise<{ -readonly [Index in keyof Tasks]: Awaited<Tasks[Index]> }> {
  await Promise.allSettled(tasks);
  return Promise.all(tasks);
}
