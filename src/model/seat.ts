/** An agent, and the model that it is asked on where that is known. */
export interface Seat {
  agent: string;
  model?: string;
}

export function describeSeat({ agent, model }: Seat): string {
  return model ? `${agent} (${model})` : agent;
}

/** Without a model's name, only the agent tells two apart. */
export function isSameModel(first: Seat, second: Seat): boolean {
  return first.model === second.model && (first.model !== undefined || first.agent === second.agent);
}
