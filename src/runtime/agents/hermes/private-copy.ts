import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { OmhError } from '../../base/errors.ts';
import { writeAtomically } from '../../base/files/atomic-write.ts';
import { statePath } from '../../base/paths.ts';
import { readHermesConfig } from '../../hermes/config.ts';
import { hermesHome } from '../../hermes/home.ts';
import { inspectHermes } from '../../hermes/installation.ts';
import { INSTALLED_MARK, privateHermesDir } from '../../hermes/locate.ts';
import { type Hermes, usersHermes } from '../../hermes/programs.ts';
import { readAgentSettings } from '../settings.ts';

/** All that names a provider and its key. A login stays behind: renewing a copy of it would sign the user out. */
const COPIED = ['config.yaml', '.env'];

const privateHome = (): string => statePath('hermes-home');

export function forgetCopiedKeys(): void {
  for (const name of COPIED) rmSync(join(privateHome(), name), { force: true });
}

/** The user's Hermes, unless they chose omh's. That gets a home of its own, as an older release would harm theirs. */
export async function hermesForLanes(): Promise<Hermes> {
  if (!readAgentSettings().hermes.privateCopy) return usersHermes();
  if (!existsSync(join(privateHermesDir(), INSTALLED_MARK))) {
    throw new OmhError(
      "Lanes are set to run on omh's own Hermes, which is not installed.",
      'Run `omh coding settings hermes privateCopy on` to install it, or set that to off.',
    );
  }
  readHermesConfig(hermesHome());
  for (const name of COPIED) {
    const [from, to] = [join(hermesHome(), name), join(privateHome(), name)];
    if (existsSync(from)) writeAtomically(to, readFileSync(from));
    else rmSync(to, { force: true });
  }
  return { installation: await inspectHermes(join(privateHermesDir(), 'bin', 'hermes')), home: privateHome() };
}

/** Whether omh's own Hermes is another than this one, and could reach the user's provider without their login. */
export function canUsePrivateCopy({ installation, home }: Hermes): boolean {
  if (installation.executable.startsWith(privateHermesDir())) return false;
  try {
    const config = readHermesConfig(home)?.value as { model?: { provider?: string } } | undefined;
    const path = join(home, 'auth.json');
    const logins = existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : {};
    const provider = config?.model?.provider ?? 'auto';
    return provider === 'auto' ? !logins.active_provider : !logins.providers?.[provider];
  } catch {
    return false;
  }
}
