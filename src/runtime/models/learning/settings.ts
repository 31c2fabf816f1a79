import * as z from 'zod';
import { readJsonFile, writeJsonFile } from '../../base/files/json-file.ts';
import { statePath } from '../../base/paths.ts';

export const DEFAULT_EPSILON = 0.1;

const SETTINGS = z.strictObject({
  version: z.literal(1, 'must be the number 1; a later version needs a later omh').default(1),
  enabled: z.boolean().default(false),
  epsilon: z.number().min(0).max(1).default(DEFAULT_EPSILON),
});

export type LearningSettings = z.infer<typeof SETTINGS>;

const settingsPath = (): string => statePath('learning.json');

export function readLearningSettings(): LearningSettings {
  return readJsonFile(settingsPath(), SETTINGS) ?? SETTINGS.parse({});
}

export function writeLearningSettings(changes: Partial<LearningSettings>): void {
  writeJsonFile(settingsPath(), { ...readLearningSettings(), ...changes });
}
