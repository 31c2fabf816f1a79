import { formatUsd } from '../../base/text/words.ts';
import { costOf, type Spend } from '../../base/usage.ts';

/** `$0.41 est.`, `$0.41 reported + 2 unpriced`, `subscription` or `unknown`. */
export function describeSpend(spend: Spend): string {
  const { usd, source } = costOf(spend);
  if (usd === null) return source;
  const unpriced = spend.calls.unknown > 0 ? ` + ${spend.calls.unknown} unpriced` : '';
  return `${formatUsd(usd)} ${source === 'estimated' ? 'est.' : 'reported'}${unpriced}`;
}
