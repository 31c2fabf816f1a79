import type { BridgeFeature, Occasion } from './feature.ts';

/** All that the plugin registers with Hermes. */
export interface PluginManifest {
  /** Each hook to forward, and whether Hermes waits for the answer. */
  readonly hooks: Record<string, boolean>;
  readonly tools: { name: string; description: string; parameters: unknown }[];
  /** The tool for each occasion. */
  readonly occasions: Partial<Record<Occasion, string>>;
  readonly commands: { name: string; description: string }[];
}

export function manifestOf(features: readonly BridgeFeature[]): PluginManifest {
  const hooks = (kind: 'observe' | 'decide') =>
    features.flatMap((feature) => Object.keys(feature[kind] ?? {}).map((name) => [name, kind === 'decide']));
  const tools = features.flatMap((feature) => feature.tools ?? []);
  return {
    hooks: Object.fromEntries([...hooks('observe'), ...hooks('decide')]),
    tools: tools
      .filter(({ occasion = 'model' }) => occasion === 'model')
      .map(({ name, description, parameters }) => ({ name, description, parameters })),
    occasions: Object.fromEntries(tools.flatMap(({ name, occasion }) => (occasion ? [[occasion, name]] : []))),
    commands: features
      .flatMap((feature) => feature.commands ?? [])
      .map(({ name, description }) => ({ name, description })),
  };
}
