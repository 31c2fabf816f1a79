import * as z from 'zod';
import { cachedByFile } from '../base/files/file-cache.ts';
import { readJsonFile, writeJsonFile } from '../base/files/json-file.ts';
import { statePath } from '../base/paths.ts';
import { GUARD_NAMES, GUARDS, type GuardName } from './catalog.ts';

const switchesPath = (): string => statePath('guards.json');

const readChoices = cachedByFile((path): Partial<Record<string, boolean>> => {
  const schema = z.strictObject({
    version: z.literal(1, 'must be the number 1; a later version needs a later omh'),
    guards: z.strictObject(Object.fromEntries(GUARD_NAMES.map((name) => [name, z.boolean().optional()]))),
  });
  return readJsonFile(path, schema)?.guards ?? {};
});

/** Looked up at every use, so a switch reaches open chats and running lanes. Throws if the file is broken. */
export const isOn = (guard: GuardName): boolean => readChoices(switchesPath())[guard] ?? GUARDS[guard].default;

export function switchGuard(guard: GuardName, on: boolean): void {
  const guards = { ...readChoices(switchesPath()), [guard]: on };
  writeJsonFile(switchesPath(), { version: 1, guards });
}
