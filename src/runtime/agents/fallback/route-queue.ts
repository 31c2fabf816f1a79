import type { ChainRoute } from '../../models/routing/route.ts';
import type { ProviderHealth, Trouble } from './health.ts';

export interface NextRoute {
  readonly route: ChainRoute;
  /** The routes before it in the chain that were passed over, each with the reason. */
  readonly skipped: readonly { readonly route: ChainRoute; readonly trouble: Trouble }[];
}

/** The order in which one lane tries its chain: routes that have just failed another lane go last. */
export class RouteQueue {
  private readonly untried: ChainRoute[];
  /** Skipped routes. Trying one is still better than failing. */
  private readonly lastResorts: ChainRoute[] = [];
  private readonly taken = new Set<string | null>();

  constructor(
    routes: readonly ChainRoute[],
    private readonly health: ProviderHealth,
  ) {
    this.untried = [...routes];
  }

  get isEmpty(): boolean {
    return this.untried.length + this.lastResorts.length === 0;
  }

  putFirst(route: ChainRoute): void {
    this.untried.unshift(route);
  }

  take(): NextRoute {
    const troubles = this.untried.map((route) => this.troubleWith(route));
    const passed = this.untried.splice(0, Math.max(0, troubles.indexOf(null)));
    this.lastResorts.push(...passed);
    const route = this.untried.shift() ?? this.lastResorts.shift();
    if (!route) throw new Error('The lane has no route.');
    this.taken.add(route.model);
    return { route, skipped: passed.map((each, index) => ({ route: each, trouble: troubles[index] as Trouble })) };
  }

  /** A 503 that this lane got for one model is no reason to pass over the next model on the same gateway. */
  private troubleWith(route: ChainRoute): Trouble | null {
    const trouble = this.health.troubleWith(route);
    return trouble && (trouble.model === route.model || !this.taken.has(trouble.model)) ? trouble : null;
  }
}
