import { plainLine } from './plain-text.ts';

/** Text for a quoted Mermaid label: all but letters, digits and harmless marks become entity codes. */
export const mermaidLabel = (text: string): string =>
  plainLine(text).replace(/[^\p{L}\p{M}\p{N} .,_/-]/gu, (character) => `#${character.codePointAt(0)};`);
