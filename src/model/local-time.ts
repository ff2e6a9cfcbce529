/** As `2026-01-31 14:05`, in this machine's time zone. */
export function localMinute(date: Date): string {
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace('T', ' ');
}

export function localDay(date: Date): string {
  return localMinute(date).slice(0, 10);
}
