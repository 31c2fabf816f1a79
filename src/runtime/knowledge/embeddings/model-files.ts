import { statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { packagePath, statePath } from '../../base/paths.ts';

export const MODEL_NAME = 'all-MiniLM-L6-v2';
export const MODEL_REPOSITORY = `Xenova/${MODEL_NAME}`;
export const MODEL_REVISION = '751bff37182d3f1213fa05d7196b954e230abad9';
export const DIMENSIONS = 384;

export interface ModelFile {
  /** In the repository, and in the model's folder. */
  readonly path: string;
  readonly bytes: number;
  readonly sha256: string;
}

export const VOCABULARY: ModelFile = {
  path: 'vocab.txt',
  bytes: 231_508,
  sha256: '07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3',
};
export const WEIGHTS: ModelFile = {
  path: 'onnx/model_quantized.onnx',
  bytes: 22_972_370,
  sha256: 'afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1',
};
export const MODEL_FILES = [VOCABULARY, WEIGHTS];

/** Where a checkout's install step puts the model. */
export const checkoutModelFolder = (): string => packagePath('.cache', 'models', MODEL_NAME);

/** Where the model may be, first the place that a download goes to. None when it is turned off. */
export function modelFolders(): string[] {
  const chosen = process.env.OMH_EMBEDDINGS;
  if (chosen) return chosen === 'off' ? [] : [resolve(chosen)];
  return [statePath('models', MODEL_NAME), checkoutModelFolder()];
}

/** The folder that holds the model. It goes by sizes, so it is cheap enough for every message. */
export function findModel(): string | undefined {
  return modelFolders().find((folder) => MODEL_FILES.every(({ path, bytes }) => sizeOf(join(folder, path)) === bytes));
}

function sizeOf(path: string): number | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false })?.size;
  } catch {
    return undefined;
  }
}
