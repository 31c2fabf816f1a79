import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve, sep } from 'node:path';

const PROFILE_NAME = /^[a-z0-9][a-z0-9_-]{0,63}$/;

let pinned: string | null = null;

/** Makes this whole process use that home, whichever profile is active. */
export function pinHermesHome(home: string): void {
  pinned = home;
}

const nativeHome = (): string => join(homedir(), '.hermes');
const namedHome = (): string => resolve(process.env.HERMES_HOME || nativeHome());
const isProfile = (home: string): boolean => basename(dirname(home)) === 'profiles';

/** The folder that holds the default profile, and all that profiles share. */
export function hermesRoot(): string {
  const named = namedHome();
  if (isProfile(named)) return dirname(dirname(named));
  return named.startsWith(nativeHome() + sep) ? nativeHome() : named;
}

/** The home that Hermes itself picks for these arguments: `-p`, a profile in `HERMES_HOME`, then the active one. */
export function hermesHome(args: readonly string[] = []): string {
  if (pinned && args.length === 0) return pinned;
  const [named, root] = [namedHome(), hermesRoot()];
  const asked = profileIn(args);
  if (asked) return asked === 'default' ? root : join(root, 'profiles', asked);
  const active = isProfile(named) ? null : activeProfile(root);
  return active ? join(root, 'profiles', active) : named;
}

function profileIn(args: readonly string[]): string | null {
  const at = args.findIndex((arg) => arg === '-p' || arg === '--profile' || arg.startsWith('--profile='));
  const name = at < 0 ? undefined : (args[at]?.split('=')[1] ?? args[at + 1]);
  return name && PROFILE_NAME.test(name) ? name : null;
}

function activeProfile(root: string): string | null {
  try {
    const name = readFileSync(join(root, 'active_profile'), 'utf8').trim();
    return name !== 'default' && PROFILE_NAME.test(name) ? name : null;
  } catch {
    return null;
  }
}
