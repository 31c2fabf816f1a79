import { InputError } from '../../base/errors.ts';
import { parseName } from '../../base/text/words.ts';
import { scoreRequest } from '../complexity/score.ts';
import type { Owner } from '../owners.ts';
import { CATEGORIES, type Category } from './categories.ts';
import { type Chain, defaultChain, parseEntry } from './chain.ts';
import { agentWordFor, type Effort, type EffortRange, fitEffort, parseEffort } from './effort.ts';
import { effortRangeOf } from './models.ts';
import type { ChainRoute } from './route.ts';
import { type Serving, serve } from './serving.ts';
import type { Routing } from './settings.ts';

export interface RouteRequest {
  readonly owner: Owner;
  readonly prompt: string;
  readonly category?: string | null;
  /** `model` or `model:effort`. It is the whole chain: nothing stands in for a model that was asked for by name. */
  readonly model?: string | null;
  readonly effort?: string | null;
  /** How many files the work may touch. */
  readonly files?: number;
}

export interface ResolvedChain {
  readonly category: Category;
  /** Never empty. */
  readonly routes: ChainRoute[];
  /** Why, one sentence for each decision. */
  readonly reasons: string[];
}

interface Choice {
  readonly chain: Chain;
  readonly namedBy: 'user' | 'default';
  readonly reason: string;
}

const OWNER_EFFORTS: Record<Owner, EffortRange> = {
  hermes: ['off', 'ultra'],
  'claude-code': ['low', 'max'],
  codex: ['off', 'max'],
};

/** The routes to try for one piece of work, in order. Throws, with the fix, when nothing can serve it. */
export function resolveChain(routing: Routing, request: RouteRequest): ResolvedChain {
  const { owner } = request;
  const asked = request.effort ? parseEffort(request.effort) : null;
  const { category, reason } = categorise(request);
  const choice = chooseChain(routing, request, category);
  const reasons = [reason, choice.reason];

  const routeTo = (name: string | null, wire: Omit<ChainRoute, 'effort'>, fromChain: Effort | null): ChainRoute => {
    const wanted = asked ?? fromChain;
    const range = (wire.model && effortRangeOf(wire.model)) || (name && effortRangeOf(name)) || OWNER_EFFORTS[owner];
    const effort = wanted && fitEffort(fitEffort(wanted, range), OWNER_EFFORTS[owner]);
    if (effort !== wanted) reasons.push(`${name} runs at ${effort}, the nearest effort to ${wanted} that it takes.`);
    const route = { model: wire.model, provider: wire.provider, effort: agentWordFor(effort) };
    return name && name !== wire.model ? { ...route, alias: name } : route;
  };

  const routes: ChainRoute[] = [];
  const unserved: string[] = [];
  for (const { model, effort } of choice.chain) {
    const serving: Serving =
      owner === 'hermes' ? serve(routing, model, choice.namedBy) : { served: true, provider: null, model };
    if (serving.served) routes.push(routeTo(model, serving, effort));
    else unserved.push(`${model} (${serving.why})`);
  }
  if (routes.length > 0) {
    if (unserved.length > 0) reasons.push(`Passed over: ${unserved.join(', ')}.`);
    return { category, routes, reasons };
  }

  const { model, provider } = routing.hermes;
  if (choice.namedBy === 'user' || routing.excludedProviders.includes(provider ?? '')) {
    throw new InputError(
      `No provider can serve this ${category} route: ${unserved.join(', ')}.`,
      "Confirm a provider with `omh model-chains interview`, name the model's provider with `omh model-chains alias`, or choose another model.",
    );
  }
  const cause = routing.providers.size === 0 ? 'No provider is confirmed yet' : 'No confirmed provider serves it';
  reasons.push(`${cause}, so Hermes's current model stands in, at this category's effort.`);
  return { category, routes: [routeTo(model, { model, provider: null }, choice.chain[0]?.effort ?? null)], reasons };
}

function categorise({ category, prompt, files }: RouteRequest): { category: Category; reason: string } {
  if (category) {
    const named = parseName(category, CATEGORIES, 'a category');
    return { category: named, reason: `The category ${named} was asked for.` };
  }
  const scored = scoreRequest(prompt, { files });
  const signals = scored.signals.map(({ name }) => name).join(', ');
  return {
    category: scored.category,
    reason: `The request scores ${scored.score}, ${scored.tier}${signals && ` (${signals})`}, so it goes to ${scored.category}.`,
  };
}

/** The one order of precedence. */
function chooseChain(routing: Routing, request: RouteRequest, category: Category): Choice {
  const { owner } = request;
  const own = routing.chains[owner].get(category);
  const chain = own ?? defaultChain(owner, category);
  if (request.model) {
    const { model, effort } = parseEntry(request.model);
    const listed = chain.find((entry) => entry.model.toLowerCase() === model.toLowerCase());
    const entry = { model, effort: effort ?? listed?.effort ?? null };
    return { chain: [entry], namedBy: 'user', reason: `The model ${model} was asked for, so nothing falls back.` };
  }
  if (own) return { chain, namedBy: 'user', reason: `Your own ${category} chain applies.` };

  const preferred = request.category ? null : routing.preferredModels.get(owner);
  if (preferred) {
    return { chain: [parseEntry(preferred)], namedBy: 'user', reason: `dispatch-models.json names ${preferred}.` };
  }
  return { chain, namedBy: 'default', reason: `The default ${category} chain applies.` };
}
