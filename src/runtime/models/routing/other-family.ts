import { InputError } from '../../base/errors.ts';
import type { Category } from './categories.ts';
import { familyOf } from './models.ts';
import { type ResolvedChain, type RouteRequest, resolveChain } from './resolve.ts';
import type { ChainRoute } from './route.ts';
import type { Routing } from './settings.ts';

/** Where a reviewer is looked for after its own category, ablest first. */
const SEARCHED: readonly Category[] = [
  'deep',
  'architect',
  'ultrabrain',
  'unspecified-high',
  'unspecified-low',
  'visual-engineering',
  'artistry',
  'writing',
  'quick',
];

/** A chain that begins with the models of other families than those of `authors`, where any can be served. */
export function resolveUnlike(routing: Routing, request: RouteRequest, authors: readonly string[]): ResolvedChain {
  const own = resolveChain(routing, request);
  if (request.model || authors.length === 0) return own;
  const taken = new Set(authors.map(familyOf));
  const isUnlike = ({ model, alias }: ChainRoute): boolean => {
    const family = familyOf(model ?? '') ?? familyOf(alias ?? '');
    return family !== null && !taken.has(family);
  };
  for (const category of new Set([own.category, ...SEARCHED])) {
    const unlike = servedRoutes(routing, { ...request, category }).filter(isUnlike);
    if (unlike.length === 0) continue;
    const reason = `${unlike[0]?.model}, of the ${category} chain, is of another family than ${authors.join(', ')}.`;
    const routes = [...unlike, ...own.routes.filter((route) => !isUnlike(route))];
    return { category: own.category, routes, reasons: [...own.reasons, reason] };
  }
  return { ...own, reasons: [...own.reasons, 'No model of another family can be served.'] };
}

function servedRoutes(routing: Routing, request: RouteRequest): ChainRoute[] {
  try {
    return resolveChain(routing, request).routes;
  } catch (error) {
    if (error instanceof InputError) return [];
    throw error;
  }
}
