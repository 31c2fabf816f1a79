import { randomUUID } from 'node:crypto';
import { addUsage, NO_USAGE, totalTokens, UNKNOWN_COST, type Usage } from '../../base/usage.ts';
import type { Billing } from '../../models/owners.ts';
import { type Exchange, ON_SUBSCRIPTION, uncounted } from '../exchange.ts';

/** Input includes cached input, and output includes reasoning. */
export interface Tokens {
  readonly inputTokens: number;
  readonly cachedInputTokens: number;
  readonly outputTokens: number;
}

/**
 * Counts each of Codex's model calls once. A new thread reports every response as it ends. A resumed one has only
 * the thread's total, which comes after the call's tools, repeats, and is replayed from earlier processes.
 */
export class Meter {
  billing: Billing = 'api';
  /** The model that answers: Codex says when that is not the one asked for. */
  model = '';
  private counted = NO_USAGE;

  constructor(private readonly exchange: Exchange) {}

  response(tokens: Tokens | null): void {
    this.report(tokens ? usageOf(tokens) : NO_USAGE);
  }

  replayed(total: Tokens): void {
    this.counted = usageOf(total);
  }

  total(total: Tokens): void {
    const usage = uncounted(usageOf(total), this.counted);
    if (totalTokens(usage) > 0) this.report(usage);
  }

  private report(usage: Usage): void {
    this.counted = addUsage(this.counted, usage);
    const cost = this.billing === 'subscription' ? ON_SUBSCRIPTION : UNKNOWN_COST;
    this.exchange.called(randomUUID(), { model: this.model, usage, cost });
  }
}

function usageOf({ inputTokens, cachedInputTokens, outputTokens }: Tokens): Usage {
  return { input: inputTokens - cachedInputTokens, cached: cachedInputTokens, output: outputTokens };
}
