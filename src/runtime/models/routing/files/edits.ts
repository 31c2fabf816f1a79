import { requirePerson } from '../../../base/consent.ts';
import { withLog } from '../../../base/event-log.ts';
import { writeJsonFile } from '../../../base/files/json-file.ts';
import type { Owner } from '../../owners.ts';
import type { Chain, StoredCategory } from '../chain.ts';
import { CATEGORY_MAESTRO, MODEL_CHAINS, MODEL_PROVIDERS, PROVIDERS } from './formats.ts';
import { openSharedFile, pathOf, type SharedFile } from './shared-file.ts';

type Json = Record<string, unknown>;

/** Sets the user's own chain for a category. Null goes back to the default. */
export function saveChain(owner: Owner, category: StoredCategory, chain: Chain | null): void {
  const entries = (idField: string) =>
    chain?.map(({ model, effort }) => ({ [idField]: model, ...(effort && { reasoning_effort: effort }) }));
  if (owner === 'hermes') edit(MODEL_CHAINS, (json) => put(json, ['categories', category], entries('model')));
  else edit(CATEGORY_MAESTRO, (json) => put(json, ['profiles', owner, category], entries('model_id')));
}

/** Confirms providers, each with its kind. A null kind takes the provider off the list. */
export function saveProviders(kinds: ReadonlyMap<string, string | null>): void {
  edit(PROVIDERS, (json) => {
    for (const [id, kind] of kinds) put(json, ['providers', id], kind ?? undefined);
    if (Array.isArray(json.excluded_providers)) {
      json.excluded_providers = json.excluded_providers.filter((id: string) => !kinds.get(id.toLowerCase()));
    }
  });
}

/** Says where an alias goes. Null forgets it. */
export function saveAlias(alias: string, target: { readonly provider: string; readonly model: string } | null): void {
  edit(MODEL_PROVIDERS, (json) => put(json, ['models', alias], target ?? undefined));
}

/** Changes a file that reads without fault, and leaves the rest of its content as the user wrote it. */
function edit(file: SharedFile<unknown>, change: (json: Json) => void): void {
  requirePerson('change how work is routed');
  withLog((log) => {
    // The log's write lock keeps two edits at once from losing one of them.
    log.transaction(() => {
      const json = openSharedFile(file).json as Json;
      const before = JSON.stringify(json);
      change(json);
      if (JSON.stringify(json) === before) return;
      writeJsonFile(pathOf(file), { ...file.empty, ...json });
    });
  });
}

/** Sets the value at a path whose keys match in any letter case. `undefined` removes it. */
function put(json: Json, [name = '', ...rest]: readonly string[], value: unknown): void {
  const found = Object.keys(json).find((key) => key.trim().toLowerCase() === name.toLowerCase());
  if (found === undefined && value === undefined) return;
  const key = found ?? name;
  if (rest.length === 0) {
    json[key] = value;
    return;
  }
  if (found === undefined) json[key] = {};
  put(json[key] as Json, rest, value);
}
