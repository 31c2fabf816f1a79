import { join } from 'node:path';
import { readUserText } from '../base/files/user-text.ts';
import type { HermesInstallation } from './installation.ts';

const NAMES_A_MODEL =
  /^\W?model:[ \t]*(?:[{\w]|["'][^"']|\r?\n(?:[ \t#].*\r?\n|\r?\n)*?[ \t]+(?:default|provider|base_url):[ \t]*["']?\w)/m;

/** True only when Hermes itself says so. In any doubt, Hermes starts and speaks for itself. */
export async function lacksModel(installation: HermesInstallation, home: string): Promise<boolean> {
  if (mayNameModel(home)) return false;
  const { askHermes } = await import('./programs.ts');
  const facts = await askHermes({ installation, home }, 'describe').catch(() => null);
  return (facts as { signedIn: boolean } | null)?.signedIn === false;
}

function mayNameModel(home: string): boolean {
  try {
    return NAMES_A_MODEL.test(readUserText(join(home, 'config.yaml')) ?? '');
  } catch {
    return true;
  }
}
