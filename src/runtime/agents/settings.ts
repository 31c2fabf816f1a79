import * as z from 'zod';
import { InputError } from '../base/errors.ts';
import { writeAtomically } from '../base/files/atomic-write.ts';
import { validate } from '../base/files/document.ts';
import { parseJsonDocument } from '../base/files/json-document.ts';
import { readUserText } from '../base/files/user-text.ts';
import { statePath } from '../base/paths.ts';
import { plainLine } from '../base/text/plain-text.ts';
import { didYouMean } from '../base/text/words.ts';
import type { Owner } from '../models/owners.ts';

const word = z.string().trim().toLowerCase();

const EXECUTOR = z
  .strictObject({
    billing: word.pipe(z.enum(['subscription', 'api'])).optional(),
    permissions: word.pipe(z.enum(['least', 'bypass'])).default('least'),
    passEnv: z.array(z.string().regex(/^[A-Za-z_]\w*$/, 'is not the name of a variable')).default([]),
  })
  .prefault({});

const SETTINGS = z.strictObject({
  version: z.literal(1, 'must be the number 1; a later version needs a later omh').default(1),
  hermes: z.strictObject({ localShell: z.boolean().default(false), privateCopy: z.boolean().optional() }).prefault({}),
  'claude-code': EXECUTOR,
  codex: EXECUTOR,
});

export type ExecutorSettings = z.infer<typeof EXECUTOR>;

export const settingsPath = (): string => statePath('agents.json');

/** The choices that only the user can make. A broken file throws: nothing runs on defaults in its place. */
export function readAgentSettings(): z.infer<typeof SETTINGS> {
  const path = settingsPath();
  const text = readUserText(path);
  return text?.trim() ? validate(parseJsonDocument(text, path), SETTINGS) : SETTINGS.parse({});
}

/** What each setting takes, in words. */
const EXECUTOR_VALUES = {
  billing: 'subscription or api',
  permissions: 'least or bypass',
  passEnv: 'names of variables',
};
const VALUES: Readonly<Record<Owner, Record<string, string>>> = {
  hermes: { localShell: 'true or false', privateCopy: 'true or false' },
  'claude-code': EXECUTOR_VALUES,
  codex: EXECUTOR_VALUES,
};

export const settingNames = (owner: Owner): string[] => Object.keys(VALUES[owner]);

/** The setting that a person means: `pass-env` is `passEnv`. */
export function parseSettingName(owner: Owner, word: string): string {
  const names = settingNames(owner);
  const name = names.find((each) => each.toLowerCase() === word.replace(/[-_]/g, '').toLowerCase());
  if (name) return name;
  const problem = `"${plainLine(word)}" is not a setting of ${owner}.${didYouMean(word, names)}`;
  throw new InputError(problem, `Its settings are: ${names.join(', ')}.`);
}

/** Sets one field from the words of a command, or removes it for `default`. A broken file is left as it is. */
export function writeAgentSetting(owner: Owner, name: string, words: readonly string[]): void {
  const current = readAgentSettings();
  const text = words.join(' ').trim();
  const value = text === 'default' ? undefined : valueFrom(name, text);
  const changed = SETTINGS.safeParse({ ...current, [owner]: { ...current[owner], [name]: value } });
  if (!changed.success) {
    throw new InputError(`${name} cannot be "${plainLine(text)}".`, `Give it ${VALUES[owner][name]}, or default.`);
  }
  writeAtomically(settingsPath(), `${JSON.stringify(changed.data, null, 2)}\n`);
}

function valueFrom(name: string, text: string): unknown {
  if (name === 'passEnv') return text.split(/[\s,]+/).filter(Boolean);
  return /^(true|on|yes|false|off|no)$/i.test(text) ? /^(true|on|yes)$/i.test(text) : text;
}
