import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../runtime/base/errors.ts';
import { omhHome, packagePath } from '../runtime/base/paths.ts';
import { didYouMean } from '../runtime/base/text/words.ts';

export const DEFAULT_THEME = 'sky';
/** Not a file: whichever skin Hermes itself is set to. */
export const HERMES_THEME = 'hermes';

const SHIPPED = [DEFAULT_THEME, 'amber', 'crimson', 'mono'];
/** The Python original installs the same four in Hermes's home, under these names. */
const ORIGINAL_NAME = /^omh(?:-(amber|crimson|mono))?$/;

export interface ThemeFile {
  readonly name: string;
  readonly path: string;
  readonly shipped: boolean;
}

/** The shipped skins, then the user's. A file in omh's own folder replaces a shipped skin of its name. */
export function themeFiles(hermesHome: string): ThemeFile[] {
  const files = new Map<string, ThemeFile>();
  for (const name of SHIPPED) files.set(name, { name, path: packagePath('skins', `${name}.yaml`), shipped: true });
  for (const file of skinsIn(join(hermesHome, 'skins'))) {
    if (!files.has(file.name) && !ORIGINAL_NAME.test(file.name)) files.set(file.name, file);
  }
  for (const file of skinsIn(join(omhHome(), 'skins'))) files.set(file.name, file);
  files.delete(HERMES_THEME);
  return [...files.values()];
}

export function findTheme(name: string, hermesHome: string): ThemeFile {
  const files = themeFiles(hermesHome);
  const found = files.find((file) => file.name === usualName(name));
  if (found) return found;
  const names = files.map((file) => file.name);
  throw new InputError(
    `There is no theme named "${name}".${didYouMean(name, names)}`,
    `Choose one of: ${names.join(', ')}.`,
  );
}

/** The theme in force: the one chosen in omh, or else the look that the user gave Hermes. */
export function activeTheme(chosen: string, hermesSkin: string | null): string {
  if (chosen) return usualName(chosen);
  if (!hermesSkin || hermesSkin === 'default') return DEFAULT_THEME;
  return ORIGINAL_NAME.test(hermesSkin) ? usualName(hermesSkin) : HERMES_THEME;
}

function usualName(name: string): string {
  const lowered = name.trim().toLowerCase();
  const original = ORIGINAL_NAME.exec(lowered);
  return original ? (original[1] ?? DEFAULT_THEME) : lowered;
}

function skinsIn(dir: string): ThemeFile[] {
  return (existsSync(dir) ? readdirSync(dir) : [])
    .filter((file) => /^[^.].*\.ya?ml$/i.test(file))
    .sort()
    .map((file) => ({ name: file.replace(/\.\w+$/, '').toLowerCase(), path: join(dir, file), shipped: false }));
}
