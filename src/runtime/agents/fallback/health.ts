import type { EventLog } from '../../base/event-log.ts';
import { hermesHome } from '../../hermes/home.ts';
import type { Owner } from '../../models/owners.ts';
import type { Route } from '../../models/routing/route.ts';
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
