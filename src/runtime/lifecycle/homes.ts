import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../base/errors.ts';
import { didYouMean } from '../base/text/words.ts';
import { readFootprints } from '../hermes/footprint.ts';
import { hermesHome, pinHermesHome } from '../hermes/home.ts';

const rootHome = (): string => hermesHome(['-p', 'default']);

function profileNames(): string[] {
  const dir = join(rootHome(), 'profiles');
  return existsSync(dir) ? readdirSync(dir).filter((name) => !name.startsWith('.')) : [];
}

/** Every Hermes home that omh may have touched: those that it noted, and all profiles of the present one. */
export function knownHomes(): string[] {
  const profiles = profileNames().map((name) => join(rootHome(), 'profiles', name));
  return [...new Set([hermesHome(), rootHome(), ...profiles, ...Object.keys(readFootprints())])];
}

/** The home of that profile, or else of the active one. All that this process does from here on uses it too. */
export function enterProfile(name: string | undefined): string {
  if (name === undefined) return hermesHome();
  const names = ['default', ...profileNames()];
  if (!names.includes(name)) {
    throw new InputError(
      `Hermes has no profile named "${name}".${didYouMean(name, names)}`,
      'Make it with `hermes profile create`, or see `hermes profile list`.',
    );
  }
  const home = hermesHome(['-p', name]);
  pinHermesHome(home);
  return home;
}
