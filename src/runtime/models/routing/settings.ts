import type { Owner } from '../owners.ts';
import type { Chain } from './chain.ts';
import {
  CATEGORY_MAESTRO,
  DISPATCH_MODELS,
  MODEL_CHAINS,
  MODEL_PRICES,
  MODEL_PROVIDERS,
  PROVIDERS,
} from './files/formats.ts';
import { readSharedFile } from './files/shared-file.ts';
import { type HermesModels, readHermesModels } from './hermes-models.ts';

/** All that the user has said about routing. Every map has its keys in lower case. */
export interface Routing {
  /** The user's own chains, by owner and then category. */
  readonly chains: Readonly<Record<Owner, ReadonlyMap<string, Chain>>>;
  readonly aliases: ReadonlyMap<string, { readonly provider: string; readonly model: string }>;
  /** The kind of each confirmed provider. Empty until the user has confirmed one. */
  readonly providers: ReadonlyMap<string, string>;
  readonly excludedProviders: readonly string[];
  /** By owner, the model for work that names no category. */
  readonly preferredModels: ReadonlyMap<string, string>;
  readonly hermes: HermesModels;
}

/** Reads every routing file and Hermes's config. A broken one throws, so that nothing runs on defaults in its place. */
export function loadRouting(): Routing {
  const maestro = readSharedFile(CATEGORY_MAESTRO).profiles;
  const { providers, excluded_providers } = readSharedFile(PROVIDERS);
  // A cap on money means nothing while the prices cannot be read.
  readSharedFile(MODEL_PRICES);
  return {
    chains: {
      hermes: readSharedFile(MODEL_CHAINS).categories,
      'claude-code': maestro.get('claude-code') ?? new Map(),
      codex: maestro.get('codex') ?? new Map(),
    },
    aliases: readSharedFile(MODEL_PROVIDERS).models,
    providers,
    excludedProviders: excluded_providers,
    preferredModels: readSharedFile(DISPATCH_MODELS).profiles,
    hermes: readHermesModels(),
  };
}
