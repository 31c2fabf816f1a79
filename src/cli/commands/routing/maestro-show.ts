import { MAESTRO_OWNERS } from '../../../runtime/models/routing/chain.ts';
import { overviewOf } from '../../../runtime/models/routing/overview.ts';
import { loadRouting } from '../../../runtime/models/routing/settings.ts';
import type { Invocation } from '../../command.ts';
import { report } from '../../output.ts';
import { chainsAsJson, chainsAsText } from './chain-view.ts';

export function run({ flags }: Pick<Invocation, 'flags'>): void {
  const routing = loadRouting();
  const owners = MAESTRO_OWNERS.map((owner) => ({
    owner,
    overview: overviewOf(routing, owner),
    preferred: routing.preferredModels.get(owner) || null,
  }));
  const json = owners.map(({ owner, overview, preferred }) => [owner, { ...chainsAsJson(overview), preferred }]);
  report(flags, { owners: Object.fromEntries(json) }, () =>
    owners
      .map(({ owner, overview, preferred }) => {
        const note = preferred ? `\nWork that names no category runs on ${preferred} (dispatch-models.json).` : '';
        return chainsAsText(overview, owner) + note;
      })
      .join('\n\n'),
  );
}
