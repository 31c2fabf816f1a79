import { InputError } from '../../../runtime/base/errors.ts';
import { withLog } from '../../../runtime/base/event-log.ts';
import { readSettings } from '../../../runtime/base/settings.ts';
import { parseName } from '../../../runtime/base/text/words.ts';
import { readLedger } from '../../../runtime/models/cost/ledger.ts';
import { priceCall, readPrices } from '../../../runtime/models/cost/prices.ts';
import { GROUPINGS, type Grouping, startOfLastDays, tally, tallyBy } from '../../../runtime/models/cost/summary.ts';
import { readLearned } from '../../../runtime/models/learning/lessons.ts';
import { readLearningSettings } from '../../../runtime/models/learning/settings.ts';
import type { Invocation } from '../../command.ts';
import { report } from '../../output.ts';
import { costAsText, tallyAsJson } from './cost-view.ts';
import { learningAsJson, learningAsText } from './learning-view.ts';

const SHOWN_BY_DEFAULT: Grouping[] = ['day', 'model', 'category'];

export function run({ flags }: Invocation<{ by: string; days: string; run: string; calls: boolean }>): void {
  const shown = flags.by?.split(',').map((word) => parseName(word, GROUPINGS, 'a way to group calls'));
  const since = flags.days === undefined ? 0 : startOfLastDays(parseDays(flags.days));
  const prices = readPrices();
  const [ledger, learned] = withLog((log) => [readLedger(log), readLearned(log)] as const);
  const settings = readLearningSettings();
  // A price that was added later also covers the calls before it.
  const calls = ledger
    .filter(({ at, run }) => at >= since && (!flags.run || run?.startsWith(flags.run)))
    .map((call) => ({ ...call, cost: priceCall(call, prices) }));

  const { name: _, ...total } = tallyAsJson(tally('total', calls));
  const by = Object.fromEntries(GROUPINGS.map((grouping) => [grouping, tallyBy(grouping, calls).map(tallyAsJson)]));
  const value = { ...total, by, learning: learningAsJson(settings, learned), ...(flags.calls && { ledger: calls }) };
  report({ json: flags.json || flags.calls }, value, () => {
    const spent =
      calls.length > 0
        ? costAsText(calls, shown ?? SHOWN_BY_DEFAULT, readSettings().ascii)
        : 'No model calls are recorded.';
    return settings.enabled || learned.length > 0 ? `${spent}\n\n${learningAsText(settings, learned)}` : spent;
  });
}

function parseDays(text: string): number {
  if (/^[1-9]\d{0,4}$/.test(text)) return Number(text);
  throw new InputError(`--days is "${text}".`, 'Give a whole number of days; 1 is today.');
}
