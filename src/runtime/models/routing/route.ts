import { formatEntry } from './chain.ts';

/** Where one attempt goes. A null leaves the choice to the owner. */
export interface Route {
  readonly model: string | null;
  readonly provider: string | null;
  readonly effort: string | null;
}

export interface ChainRoute extends Route {
  /** The chain's name for the model, where another id goes on the wire. */
  readonly alias?: string;
}

/** `kimi-k3:low via openrouter`. */
export function describeRoute({ model, effort, provider }: Route): string {
  return `${formatEntry({ model: model ?? '(default model)', effort })}${provider ? ` via ${provider}` : ''}`;
}
