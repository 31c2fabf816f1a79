import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '../../base/digest.ts';
import { describeError, InputError, OmhError } from '../../base/errors.ts';
import { writeAtomically } from '../../base/files/atomic-write.ts';
import { embedder } from './embedder.ts';
import {
  findModel,
  MODEL_FILES,
  MODEL_NAME,
  MODEL_REPOSITORY,
  MODEL_REVISION,
  type ModelFile,
  modelFolders,
} from './model-files.ts';

const FETCH_COMMAND = 'omh embeddings fetch';

export type ModelStatus =
  | { readonly state: 'off'; readonly folder: null }
  | { readonly state: 'ready' | 'missing' | 'damaged' | 'unusable'; readonly folder: string };

export interface Patience {
  /** How long the hub may stay silent. */
  readonly silenceMs?: number;
  /** How long the whole download may take. */
  readonly totalMs?: number;
}

function holds(folder: string, file: ModelFile): boolean {
  try {
    return sha256(readFileSync(join(folder, file.path))) === file.sha256;
  } catch {
    return false;
  }
}

/** Checks the files against their pinned digests. */
export function modelStatus(): ModelStatus {
  const folder = findModel() ?? modelFolders()[0];
  if (folder === undefined) return { state: 'off', folder: null };
  const wrong = MODEL_FILES.filter((file) => !holds(folder, file));
  if (wrong.length === 0) return { state: embedder() ? 'ready' : 'unusable', folder };
  return { state: wrong.some(({ path }) => existsSync(join(folder, path))) ? 'damaged' : 'missing', folder };
}

/** The status in words, with a fix when something is amiss. */
export function describeModel({ state, folder }: ModelStatus): { detail: string; fix: string | null } {
  const byWords = 'Skills and memories are matched by words alone';
  const fix = `Run \`${FETCH_COMMAND}\` (23 MB).`;
  return {
    ready: { detail: `${MODEL_NAME} is ready in ${folder}.`, fix: null },
    off: { detail: `${byWords}: OMH_EMBEDDINGS is off.`, fix: null },
    missing: { detail: `${byWords}: ${MODEL_NAME} is not in ${folder}.`, fix },
    damaged: { detail: `The files of ${MODEL_NAME} in ${folder} are damaged.`, fix },
    unusable: {
      detail: `${byWords}: this Node cannot run ${MODEL_NAME}.`,
      fix: 'It needs WebAssembly with SIMD, and no limit on address space (ulimit -v).',
    },
  }[state];
}

/** Makes the model ready for this user, and returns its folder. It downloads only what is missing or damaged. */
export async function installModel(patience?: Patience): Promise<string> {
  const { state, folder } = modelStatus();
  if (state === 'off') throw new InputError('OMH_EMBEDDINGS=off turns the embedding model off.', 'Unset it first.');
  // A folder that the user chose may hold another model under the same names.
  if (state === 'damaged' && process.env.OMH_EMBEDDINGS) {
    throw new OmhError(
      `${folder} holds other files than those of ${MODEL_REPOSITORY}.`,
      `Remove ${MODEL_FILES.map(({ path }) => path).join(' and ')} there, or set OMH_EMBEDDINGS to another folder.`,
    );
  }
  if (state !== 'ready') await downloadModel(folder, patience);
  return folder;
}

/** A file appears in `folder` only whole and verified. */
export async function downloadModel(folder: string, patience: Patience = {}): Promise<void> {
  const { silenceMs = 15_000, totalMs = 600_000 } = patience;
  const hub = (process.env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '');
  const deadline = AbortSignal.timeout(totalMs);
  for (const file of MODEL_FILES.filter((each) => !holds(folder, each))) {
    const url = `${hub}/${MODEL_REPOSITORY}/resolve/${MODEL_REVISION}/${file.path}`;
    const path = join(folder, file.path);
    try {
      writeAtomically(path, await download(url, file, silenceMs, deadline));
    } catch (error) {
      throw new OmhError(
        `Could not fetch ${url}: ${describeError((error as Error).cause ?? error)}`,
        `Run \`${FETCH_COMMAND}\` again, set HF_ENDPOINT to a mirror, or save that file as ${path}.`,
      );
    }
  }
}

async function download(url: string, file: ModelFile, silenceMs: number, deadline: AbortSignal): Promise<Buffer> {
  const silence = new AbortController();
  const timer = setTimeout(() => silence.abort(new Error(`no answer for ${silenceMs / 1000} s`)), silenceMs);
  try {
    const response = await fetch(url, { signal: AbortSignal.any([deadline, silence.signal]) });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of response.body ?? []) {
      timer.refresh();
      chunks.push(chunk);
      size += chunk.length;
      if (size > file.bytes) break;
    }
    const bytes = Buffer.concat(chunks);
    if (sha256(bytes) !== file.sha256) throw new Error('its SHA-256 is not the pinned one');
    return bytes;
  } finally {
    clearTimeout(timer);
    silence.abort();
  }
}
