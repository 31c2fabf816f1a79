import { FEW } from '../embeddings/meaning-index.ts';
import { type Briefing, brief, NO_BRIEFING } from './briefing.ts';
import { openLibrary } from './library.ts';
import { isRouterOn } from './switch.ts';

/** The skills for a lane's prompt, with `cwd` naming the project whose own skills take part. */
export function skillsForPrompt(prompt: string, cwd: string): Briefing {
  if (!isRouterOn()) return NO_BRIEFING;
  const library = openLibrary(cwd);
  library.meanings()?.catchUp(FEW);
  const { names, text } = brief(library, prompt);
  return { names, text };
}
