import { hermesHome } from '../../../runtime/hermes/home.ts';
import { installProvider, PROVIDER_NAME } from '../../../runtime/knowledge/memory/provider.ts';
import type { Invocation } from '../../command.ts';
import { report } from '../../output.ts';

export function run({ flags }: Invocation): void {
  const path = installProvider(hermesHome());
  const choose = `hermes config set memory.provider ${PROVIDER_NAME}`;
  report(flags, { name: PROVIDER_NAME, path }, () => `Installed in ${path}\nChoose it with: ${choose}`);
}
