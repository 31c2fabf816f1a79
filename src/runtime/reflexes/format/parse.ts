import { homedir } from 'node:os';
import { isAbsolute, resolve } from 'node:path';
import * as z from 'zod';
import { fieldError, type SourceDocument, validate } from '../../base/files/document.ts';
import { parseYamlDocument } from '../../base/files/yaml-document.ts';
import { plainLine } from '../../base/text/plain-text.ts';
import { findSecrets } from '../../base/text/secrets.ts';
import { parseSteps, TEXT, VALUE_NAME } from './parse-steps.ts';
import { type Budget, DEFAULT_BUDGET, type Definition, MAX_BUDGET, REFLEX_FORMAT, type Schedule } from './reflex.ts';
import { slotsIn } from './template.ts';

const MIN_MINUTES = 5;
const MINUTES = { m: 1, h: 60, d: 24 * 60 } as const;

const limit = (name: keyof Budget) =>
  z.coerce.number().int().min(0).max(MAX_BUDGET[name]).default(DEFAULT_BUDGET[name]);

const SCHEDULE = z.strictObject({
  every: z.string().regex(/^\d{1,4} ?[mhd]$/, 'must be like 30m, 2h or 1d'),
  at: z
    .string()
    .regex(/^(?:[01]?\d|2[0-3]):[0-5]\d$/, 'must be a time such as 09:30')
    .optional(),
  wake: z.union([z.boolean(), z.stringbool()]).default(false),
  deliver: z
    .string()
    .regex(/^\w[\w:@#.+-]*$/, 'must be a delivery target of Hermes, such as local or telegram')
    .default('local'),
});

const FILE = z.strictObject({
  version: z.coerce.number().default(REFLEX_FORMAT),
  description: TEXT.pipe(z.string().trim().min(1).max(500)),
  folder: z.string().nullish(),
  on: z
    .strictObject({
      messages: z.preprocess((value) => (typeof value === 'string' ? [value] : value), z.array(TEXT).max(50).nullish()),
      skill: z.string().nullish(),
      schedule: SCHEDULE.nullish(),
    })
    .nullish(),
  inputs: z.record(VALUE_NAME, TEXT.nullable()).nullish(),
  budget: z
    .strictObject({
      seconds: limit('seconds'),
      steps: limit('steps'),
      calls: limit('calls'),
      questions: limit('questions'),
      llm: limit('llm'),
    })
    .nullish(),
  steps: z.array(z.unknown()).min(1),
});

/** Reads a reflex file. Throws with the line, the field and the fix if it cannot be used. */
export function parseReflex(text: string, path: string): Definition {
  const document = parseYamlDocument(text, path);
  if (Number((document.value as { version?: unknown } | null)?.version ?? REFLEX_FORMAT) !== REFLEX_FORMAT) {
    throw fieldError(document, ['version'], `must be ${REFLEX_FORMAT}.`, 'If a newer omh wrote it, update omh.');
  }
  const [secret] = findSecrets(text, {});
  if (secret && secret.kind !== 'assigned secret') {
    const place = { ...document, offsetOf: () => secret.start };
    throw fieldError(place, [], `holds a secret (${secret.kind}).`, 'Read it from a variable, such as $TOKEN.');
  }
  const file = validate(document, FILE);
  const inputs = file.inputs ?? {};
  const messages = file.on?.messages ?? [];
  checkInputs(document, inputs, messages, Boolean(file.on?.skill || file.on?.schedule));
  return {
    description: plainLine(file.description),
    folder: file.folder ? folderOf(document, file.folder) : null,
    messages,
    skill: file.on?.skill ?? null,
    schedule: file.on?.schedule ? scheduleOf(document, file.on.schedule) : null,
    inputs,
    budget: file.budget ?? DEFAULT_BUDGET,
    steps: parseSteps(document, file.steps, Object.keys(inputs)),
  };
}

function checkInputs(
  document: SourceDocument,
  inputs: Definition['inputs'],
  messages: readonly string[],
  startsWithoutInputs: boolean,
): void {
  const required = Object.keys(inputs).filter((name) => inputs[name] === null);
  if (startsWithoutInputs && required[0]) {
    throw fieldError(document, ['inputs', required[0]], 'has no default.', 'A skill or a schedule gives no inputs.');
  }
  for (const [at, message] of messages.entries()) {
    const given = slotsIn(message);
    const wrong = given.find((name) => !Object.hasOwn(inputs, name)) ?? required.find((name) => !given.includes(name));
    if (wrong) {
      const fix = 'A message names every input that has no default, and only inputs.';
      throw fieldError(document, ['on', 'messages', at], `disagrees with the inputs about {{${wrong}}}.`, fix);
    }
  }
}

function folderOf(document: SourceDocument, written: string): string {
  const path = written.replace(/^~(?=\/|$)/, homedir);
  if (isAbsolute(path)) return resolve(path);
  throw fieldError(document, ['folder'], 'is not an absolute path.', 'Start it with / or ~/.');
}

function scheduleOf(document: SourceDocument, { every, at, wake, deliver }: z.infer<typeof SCHEDULE>): Schedule {
  const minutes = Number.parseInt(every, 10) * MINUTES[every.at(-1) as keyof typeof MINUTES];
  if (minutes < MIN_MINUTES) {
    throw fieldError(document, ['on', 'schedule', 'every'], 'is too often.', `Use ${MIN_MINUTES}m or more.`);
  }
  if (!at) return { when: `every ${every.replace(' ', '')}`, wake, deliver };
  if (minutes !== MINUTES.d) throw fieldError(document, ['on', 'schedule', 'at'], 'is daily.', 'Use `every: 1d`.');
  const [hour, minute] = at.split(':').map(Number);
  return { when: `${minute} ${hour} * * *`, wake, deliver };
}
