export const SHELLS = ['bash', 'zsh', 'fish'] as const;
export type Shell = (typeof SHELLS)[number];

export const SCHEMA_NAMES = ['settings', 'report'] as const;
export type SchemaName = (typeof SCHEMA_NAMES)[number];

/** What the completion scripts run at each Tab. */
export const COMPLETE_COMMAND = '__complete';
