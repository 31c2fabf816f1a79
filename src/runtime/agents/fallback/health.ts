import type { EventLog } from '../../base/event-log.ts';
import { hermesHome } from '../../hermes/home.ts';
import type { Owner } from '../../models/owners.ts';
import type { ChainRoute, Route } from '../../models/routing/chain.ts';
import type { AgentOutcome, Rejection } from '../agent.ts';

const STREAM = 'routing:health';

/** How long other lanes stay away. An outage or a rate limit often passes soon; a wrong id or key does not. */
const AVOID_MS: Record<Rejection, number> = {
  outage: 60_000,
  quota: 120_000,
  'no-access': 300_000,
  'unknown-model': 300_000,
};

/** A limit that is said to last for days may be lifted sooner, by a top-up. */
const LONGEST_AVOID_MS = 3_600_000;

const TRUST_MS = 600_000;

type HealthEvent = { readonly provider: string; readonly model: string | null; readonly until: number } & (
  | { readonly type: 'rejected'; readonly rejection: Rejection; readonly error: string }
  | { readonly type: 'served' }
);

export type Trouble = Extract<HealthEvent, { type: 'rejected' }>;

/** What every lane of this user, in any process, has lately seen of one owner's providers. */
export class ProviderHealth {
  constructor(
    private readonly log: EventLog,
    private readonly owner: Owner,
  ) {}

  /** The rejection that still speaks against a route: its own, or else an outage of its provider. */
  troubleWith(route: Route): Trouble | null {
    const events = this.eventsOf(route);
    const latest = [
      events.findLast(({ model }) => model === route.model),
      events.findLast((event) => event.type === 'served' || event.rejection === 'outage'),
    ];
    return latest.find((event) => event?.type === 'rejected') ?? null;
  }

  /** Whether the route has answered lately, and nothing has gone wrong since. */
  isProven(route: Route): boolean {
    return !this.troubleWith(route) && this.eventsOf(route).some(({ model }) => model === route.model);
  }

  rejected(route: Route, { rejection, error, resetsAt }: Extract<AgentOutcome, { status: 'rejected' }>): void {
    const until = Math.min(resetsAt ?? Date.now() + AVOID_MS[rejection], Date.now() + LONGEST_AVOID_MS);
    this.append({ type: 'rejected', provider: this.providerOf(route), model: route.model, rejection, error, until });
  }

  /** An answer ends the suspicion of the route, and of its provider as a whole. */
  served(route: Route): void {
    if (this.isProven(route)) return;
    this.append({ type: 'served', provider: this.providerOf(route), model: route.model, until: Date.now() + TRUST_MS });
  }

  /** The stream holds only the latest word on each route, and only while that is current. */
  private append(event: HealthEvent): void {
    this.log.transaction(() => {
      const others = this.events().filter(
        ({ provider, model }) => provider !== event.provider || model !== event.model,
      );
      this.log.replace(STREAM, ...others, event);
    });
  }

  private events(): HealthEvent[] {
    return this.log.read<HealthEvent>(STREAM).flatMap(({ event }) => (event.until > Date.now() ? [event] : []));
  }

  private eventsOf(route: Route): HealthEvent[] {
    const provider = this.providerOf(route);
    return this.events().filter((event) => event.provider === provider);
  }

  /** A provider's name means something only within one Hermes profile. */
  private providerOf({ provider }: Route): string {
    return this.owner === 'hermes' ? `${hermesHome()}:${provider ?? ''}` : this.owner;
  }
}

interface NextRoute {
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
