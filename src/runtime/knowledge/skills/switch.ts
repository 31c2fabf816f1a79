import { existsSync, rmSync } from 'node:fs';
import { writeAtomically } from '../../base/files/atomic-write.ts';
import { statePath } from '../../base/paths.ts';

/** An empty file. It is looked for at every message, so the switch reaches open chats too. */
const offMarker = (): string => statePath('skills-off');

export const isRouterOn = (): boolean => !existsSync(offMarker());

export function switchRouter(on: boolean): void {
  if (on) rmSync(offMarker(), { force: true });
  else writeAtomically(offMarker(), '');
}
