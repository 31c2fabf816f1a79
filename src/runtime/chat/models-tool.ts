import * as z from 'zod';
import { parseName } from '../base/text/words.ts';
import type { Tool } from '../hermes/bridge/feature.ts';
import { CATEGORIES } from '../models/categories.ts';
import { OWNERS } from '../models/owners.ts';
import { describeRoute, formatChain, parseChain } from '../models/routing/chain.ts';
import { overviewOf } from '../models/routing/overview.ts';
import { suggestProviders } from '../models/routing/provider-suggestions.ts';
import { loadRouting } from '../models/routing/settings.ts';

const text = z.string().nullish();
const ARGS = z.object({ owner: text, category: text, chain: text });
const NOTE = 'Nothing was changed. Give the user the command to type; you cannot run it for them.';

/** "Set up my models". It shows and proposes; a change is a person's to make, as it decides what is spent. */
export const modelsTool: Tool = {
  name: 'omh_models',
  description:
    'Show model routing and the providers found ("set up my models"), or propose a chain. Returns the /omh command that the user types to apply it.',
  parameters: {
    type: 'object',
    properties: {
      owner: { type: 'string', enum: OWNERS },
      category: { type: 'string' },
      chain: { type: 'string', description: 'model:effort, ...' },
    },
  },
  run(input) {
    const args = ARGS.parse(input ?? {});
    const owner = parseName(args.owner || 'hermes', OWNERS, 'an owner');
    const routing = loadRouting();
    if (args.chain) {
      const category = parseName(args.category ?? '', CATEGORIES, 'a category');
      const chain = formatChain(parseChain(args.chain, owner));
      const set = owner === 'hermes' ? 'model-chains set' : `coding category-maestro set ${owner}`;
      return { command: `/omh ${set} ${category} "${chain}"`, note: NOTE };
    }

    const routes = Object.fromEntries(
      overviewOf(routing, owner).map(({ category, routes }) => [category, routes.map(describeRoute).join(', ')]),
    );
    if (owner !== 'hermes') return { routes };
    return {
      routes,
      providers: suggestProviders(routing).map((found) => ({ ...found, confirmed: routing.providers.has(found.id) })),
      commands: {
        '/omh model-chains interview --yes': 'confirm every provider above whose kind is known',
        '/omh model-chains providers ID [ID=KIND ...]':
          'confirm some; ID=gateway for an endpoint that serves every model',
      },
      note: NOTE,
    };
  },
};
