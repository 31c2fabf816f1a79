import { randomUUID } from 'node:crypto';
import { isSameModel } from '../../base/text/model-ids.ts';
import { addUsage, type Cost, NO_USAGE, totalTokens, UNKNOWN_COST, type Usage } from '../../base/usage.ts';
import type { Billing } from '../../models/owners.ts';
import { type Exchange, ON_SUBSCRIPTION, uncounted } from '../exchange.ts';
import type { ApiMessage, ApiUsage, Totals } from './protocol.ts';

interface Call {
  readonly id: string;
  readonly model: string;
  readonly usage: Usage;
}

/**
 * Counts each of Claude Code's model calls once. Tokens come from the stream. Dollars are the growth of its own
 * running estimate, which is at the price of the model that was asked for.
 */
export class Meter {
  private readonly seen = new Set<string>();
  private streaming: ApiMessage | null = null;
  private unpriced: Call[] = [];
  private counted: Usage;

  constructor(
    private readonly exchange: Exchange,
    private readonly billing: Billing,
    private totals: Totals,
  ) {
    this.counted = tokensIn(totals);
  }

  /** Whether any call waits for `price`. */
  get isWaiting(): boolean {
    return this.unpriced.length > 0;
  }

  /** False for a message that has been seen: each of its blocks repeats it. */
  begin(message: ApiMessage): boolean {
    if (this.seen.has(message.id)) return false;
    this.end();
    this.seen.add(message.id);
    this.streaming = message;
    return true;
  }

  update(usage: ApiUsage): void {
    const given = Object.fromEntries(Object.entries(usage).filter(([, count]) => count !== null));
    if (this.streaming) this.streaming = { ...this.streaming, usage: { ...this.streaming.usage, ...given } };
  }

  end(): void {
    if (!this.streaming) return;
    const { id, model, usage } = this.streaming;
    this.streaming = null;
    this.add({
      id,
      model,
      usage: {
        input: (usage.input_tokens ?? 0) + (usage.cache_creation_input_tokens ?? 0),
        cached: usage.cache_read_input_tokens ?? 0,
        output: usage.output_tokens ?? 0,
      },
    });
  }

  /** Reports the waiting calls. Without totals, their cost is unknown. */
  price(totals: Totals = this.totals): void {
    if (!this.isWaiting) return;
    const before = this.totals;
    const grown = Object.entries(totals)
      .map(([model, { costUSD, costBasis }]) => ({ model, costBasis, usd: costUSD - (before[model]?.costUSD ?? 0) }))
      .filter(({ usd }) => usd > 0);
    const calls = this.unpriced.splice(0);
    this.totals = totals;
    for (const call of calls) {
      const priced = grown.find(({ model, costBasis }) => costBasis !== 'unknown' && isSameModel(model, call.model));
      const sharers = calls.filter(({ model }) => model === call.model);
      const share = totalTokens(call.usage) / sharers.reduce((sum, { usage }) => sum + totalTokens(usage), 0);
      this.report(call, priced && share > 0 ? { usd: priced.usd * share, source: 'estimated' } : UNKNOWN_COST);
    }
  }

  /** At the end of a turn. Calls that were never streamed, to compact or to read a page, show only in the totals. */
  settle(totals: Totals = this.totals): void {
    this.end();
    const usage = uncounted(tokensIn(totals), this.counted);
    const model = Object.keys(totals).findLast((name) => totals[name]?.costUSD !== this.totals[name]?.costUSD);
    if (totalTokens(usage) > 0) this.add({ id: randomUUID(), model: model ?? Object.keys(totals)[0] ?? '', usage });
    this.price(totals);
    this.totals = totals;
    this.counted = tokensIn(totals);
  }

  private add(call: Call): void {
    this.counted = addUsage(this.counted, call.usage);
    if (this.billing === 'subscription') this.report(call, ON_SUBSCRIPTION);
    else this.unpriced.push(call);
  }

  private report({ id, ...call }: Call, cost: Cost): void {
    this.exchange.called(id, { ...call, cost });
  }
}

function tokensIn(totals: Totals): Usage {
  return Object.values(totals)
    .map((each) => ({
      input: each.inputTokens + each.cacheCreationInputTokens,
      cached: each.cacheReadInputTokens,
      output: each.outputTokens,
    }))
    .reduce(addUsage, NO_USAGE);
}
