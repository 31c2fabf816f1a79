import * as z from 'zod';
import { requirePerson } from '../base/consent.ts';
import { cachedByFile } from '../base/files/file-cache.ts';
import { readJsonFile, writeJsonFile } from '../base/files/json-file.ts';
import { statePath } from '../base/paths.ts';

export const GUARDS = {
  rules: { default: true, does: 'blocks a call that matches one of your toolcall rules' },
  plan: { default: true, does: 'after /omh plan, allows only readers until you accept the plan' },
  gate: { default: true, does: "holds commit, push and deploy until the project's gate has passed" },
  unattended: { default: false, does: 'refuses dangerous commands where Hermes asks nobody (-z, --yolo)' },
  'code-mode': { default: true, does: 'keeps bulk out of execute_code results' },
  offload: { default: true, does: 'moves a large output to a file, and leaves a preview' },
  'mcp-menu': { default: true, does: 'lets omh setup put MCP tools behind one menu' },
  'ast-grep': { default: true, does: 'gives a playbook to agents that search code' },
} as const;

export type GuardName = keyof typeof GUARDS;
export const GUARD_NAMES = Object.keys(GUARDS) as GuardName[];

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
  if (!on) requirePerson('switch a guard off');
  const guards = { ...readChoices(switchesPath()), [guard]: on };
  writeJsonFile(switchesPath(), { version: 1, guards });
}
