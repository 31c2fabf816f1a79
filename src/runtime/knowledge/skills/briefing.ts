import { plainText } from '../../base/text/plain-text.ts';
import type { Library } from './library.ts';
import type { Skill } from './skill.ts';

/** What a message gets. Both are empty when it needs nothing. */
export interface Briefing {
  /** The skills whose text is in `text`. */
  readonly names: readonly string[];
  readonly text: string;
}

export const NO_BRIEFING: Briefing = { names: [], text: '' };

/** Hermes moves a turn's added context to a file past 10,000 characters, and memory and calibration share those. */
export const MAX_BRIEFING = 6000;
/** A runner-up is sent whole from this score on, if it fits. Any other is only pointed to. */
const LOADS_FROM = 0.25;
const MAX_POINTER_DESCRIPTION = 140;
const POINTERS = '[omh skills that may also apply; read one if it does]';

/** Opens a skill's text, and is how a conversation is later seen to hold it. */
export const headingOf = (name: string): string => `[omh skill: ${name}]`;

/** The skills for a request, as text for the model. `isSent` tells which ones the conversation holds already. */
export function brief(
  library: Library,
  request: string,
  isSent: (name: string) => boolean = () => false,
): Briefing & { readonly held: readonly string[] } {
  const names: string[] = [];
  const held: string[] = [];
  const parts: string[] = [];
  const pointers: string[] = [];
  const room = (): number => MAX_BRIEFING - parts.reduce((sum, part) => sum + part.length + 2, 0);

  for (const [place, { name, score }] of library.match(request).entries()) {
    const wanted = place === 0 || score >= LOADS_FROM;
    if (isSent(name)) {
      if (wanted) held.push(name);
      continue;
    }
    const skill = library.get(name);
    const text = textOf(skill);
    if (wanted && (parts.length === 0 || text.length <= room())) {
      names.push(name);
      parts.push(cut(text, skill.path));
    } else {
      pointers.push(`- ${skill.path}: ${skill.description.slice(0, MAX_POINTER_DESCRIPTION)}`);
    }
  }
  const rest = [POINTERS, ...pointers].join('\n');
  if (parts.length > 0 && pointers.length > 0 && rest.length <= room()) parts.push(rest);
  return { names, held, text: parts.join('\n\n') };
}

function textOf({ name, path, source, body }: Skill): string {
  const origin = source === 'catalog' ? 'Chosen for this request' : `From ${path}`;
  return plainText(`${headingOf(name)} ${origin}; follow it where it fits.\n${body}`);
}

function cut(text: string, path: string): string {
  if (text.length <= MAX_BRIEFING) return text;
  const note = `\n[The rest is in ${path}]`;
  const head = text.slice(0, MAX_BRIEFING - note.length);
  const lineEnd = head.lastIndexOf('\n');
  return (lineEnd > head.length / 2 ? head.slice(0, lineEnd) : head.replace(/[\ud800-\udbff]$/, '')) + note;
}
