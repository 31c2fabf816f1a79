import { json } from 'node:stream/consumers';
import * as z from 'zod';
import { FEW } from '../../../runtime/knowledge/embeddings/meaning-index.ts';
import { openInbox } from '../../../runtime/knowledge/inbox/queue.ts';
import { rememberForAgent } from '../../../runtime/knowledge/memory/capture/remember-tool.ts';
import { packForTurn } from '../../../runtime/knowledge/memory/pack.ts';
import { openMemory } from '../../../runtime/knowledge/memory/records/store.ts';
import { report } from '../../output.ts';

const REQUEST = z.object({ session: z.string(), message: z.string().optional(), tool: z.unknown().optional() });

/** Answers one request of plugin/memory_provider: a turn's message, or a call of the tool. */
export async function run(): Promise<void> {
  const { session, message, tool } = REQUEST.parse(await json(process.stdin));
  const queue = openInbox();
  // This process ends with the turn, so nothing is embedded in the background.
  if (message !== undefined) openMemory(process.cwd()).meanings()?.index.catchUp(FEW);
  const answer =
    message === undefined
      ? rememberForAgent(queue, process.cwd(), session, tool)
      : packForTurn(queue.log, session, message, process.cwd(), queue.now());
  report({ json: true }, answer, String);
}
