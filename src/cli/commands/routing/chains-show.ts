import { plainLine } from '../../../runtime/base/text/plain-text.ts';
import { overviewOf } from '../../../runtime/models/routing/overview.ts';
import { loadRouting } from '../../../runtime/models/routing/settings.ts';
import type { Invocation } from '../../command.ts';
import { report } from '../../output.ts';
import { chainsAsJson, chainsAsText } from './chain-view.ts';

export function run({ flags }: Pick<Invocation, 'flags'>): void {
  const routing = loadRouting();
  const overview = overviewOf(routing, 'hermes');
  const confirmed = Array.from(routing.providers, ([id, kind]) => (id === kind ? id : `${id} (${kind})`));
  const providers =
    confirmed.length > 0
      ? `Providers: ${plainLine(confirmed.join(', '))}`
      : "No provider is confirmed, so default chains run on Hermes's current model.\nConfirm yours with `omh model-chains interview`.";
  report(
    flags,
    { ...chainsAsJson(overview), providers: Object.fromEntries(routing.providers) },
    () => `${chainsAsText(overview, 'hermes')}\n\n${providers}`,
  );
}
