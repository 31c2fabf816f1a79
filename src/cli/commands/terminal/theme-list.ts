import { join } from 'node:path';
import { readUserText } from '../../../runtime/base/files/user-text.ts';
import { readSettings } from '../../../runtime/base/settings.ts';
import { plainLine } from '../../../runtime/base/text/plain-text.ts';
import { hermesHome } from '../../../runtime/hermes/home.ts';
import { activeTheme, HERMES_THEME, type ThemeFile, themeFiles } from '../../../themes/catalog.ts';
import type { Invocation } from '../../command.ts';
import { report } from '../../output.ts';

export async function run({ flags }: Invocation): Promise<void> {
  const home = hermesHome();
  const active = activeTheme(readSettings().theme, hermesSkinName(home));
  const files = await Promise.all(
    themeFiles(home).map(async (file) => ({ name: file.name, ...(await problemOf(file, home)) })),
  );
  const themes = [...files, ...(active === HERMES_THEME ? [{ name: HERMES_THEME }] : [])].map((theme) => ({
    problem: undefined,
    ...theme,
    active: theme.name === active,
  }));
  report(flags, themes, () =>
    themes
      .map(
        ({ name, active, problem }) =>
          `${active ? '*' : ' '} ${plainLine(problem ? `${name} (broken: ${problem})` : name)}`,
      )
      .join('\n'),
  );
}

/** Hermes's `display.skin`, found without the YAML parser, whose load would take most of this command's time. */
export function hermesSkinName(home: string): string | null {
  const path = join(home, 'config.yaml');
  try {
    return /^[^#\n]*\bskin: *["']?([\w-]+)/m.exec(readUserText(path) ?? '')?.[1] ?? null;
  } catch {
    return null;
  }
}

async function problemOf({ name, shipped }: ThemeFile, hermesHome: string): Promise<{ problem?: string }> {
  if (shipped) return {};
  const { resolveTheme } = await import('../../../themes/theme.ts');
  const { problem } = resolveTheme(name, { hermesHome, background: '#000000', hermesSkin: null });
  return problem ? { problem } : {};
}
