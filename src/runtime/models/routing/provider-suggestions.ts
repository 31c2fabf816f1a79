import { join } from 'node:path';
import { readUserText } from '../../base/files/user-text.ts';
import { hermesHome } from '../../hermes/home.ts';
import type { Routing } from './settings.ts';
import { shipped } from './shipped.ts';

export interface ProviderSuggestion {
  readonly id: string;
  /** Null for an endpoint of which omh cannot tell what it serves. */
  readonly kind: string | null;
  /** What points to it. */
  readonly evidence: string;
}

/** The providers that this user seems to have. Nothing is called, and of a key only the name is used. */
export function suggestProviders({ providers, aliases, hermes, excludedProviders }: Routing): ProviderSuggestion[] {
  const known = shipped('providers').providers;
  const evidence = new Map<string, string>();
  const note = (id: string | null, why: string): void => {
    if (id && !evidence.has(id) && !excludedProviders.includes(id)) evidence.set(id, why);
  };

  for (const id of providers.keys()) note(id, 'confirmed before');
  note(hermes.provider, "Hermes's current provider");
  for (const id of hermes.others) note(id, "in Hermes's config");
  const names = keyNames();
  for (const [id, { keys }] of Object.entries(known)) {
    const name = keys.find((key) => names.has(key));
    if (name) note(id, `${name} is set`);
  }
  for (const [alias, { provider }] of aliases) note(provider, `the alias ${alias} goes there`);
  return [...evidence].map(([id, why]) => ({ id, kind: providers.get(id) ?? known[id]?.kind ?? null, evidence: why }));
}

/** The variables that have a value, here or in the `.env` that Hermes loads. */
function keyNames(): Set<string> {
  const dotenv = readUserText(join(hermesHome(), '.env')) ?? '';
  const assigned = dotenv.matchAll(/^[ \t]*(?:export[ \t]+)?(\w+)[ \t]*=[ \t]*["']?[^\s"'#]/gm);
  return new Set([
    ...Object.keys(process.env).filter((name) => process.env[name]),
    ...Array.from(assigned, ([, name = '']) => name),
  ]);
}

/**
 * The changes that confirm these providers. An alias is served only by a listed provider, so once any is listed, the
 * endpoints that aliases go to are listed too, as `unknown`.
 */
export function withAliasTargets(
  { providers, aliases, excludedProviders }: Routing,
  kinds: ReadonlyMap<string, string | null>,
): Map<string, string | null> {
  const changes = new Map(kinds);
  if (![...new Map([...providers, ...kinds]).values()].some(Boolean)) return changes;
  for (const { provider } of aliases.values()) {
    if (changes.has(provider) || providers.has(provider) || excludedProviders.includes(provider)) continue;
    changes.set(provider, shipped('providers').providers[provider]?.kind ?? 'unknown');
  }
  return changes;
}
