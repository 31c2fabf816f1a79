import type { CommandSpec } from '../../command.ts';

export const EMBEDDING_COMMANDS: readonly CommandSpec[] = [
  {
    usage: 'embeddings',
    summary: 'check the local model that matches skills and memories by meaning',
    example: 'omh embeddings',
    load: async () => ({ run: (await import('./model.ts')).showStatus }),
  },
  {
    usage: 'embeddings fetch',
    summary: 'download that model (23 MB) from Hugging Face, or from HF_ENDPOINT',
    example: 'omh embeddings fetch',
    load: async () => ({ run: (await import('./model.ts')).fetchModel }),
  },
];
