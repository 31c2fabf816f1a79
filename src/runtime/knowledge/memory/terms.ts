import { join } from 'node:path';
import { describeError, InputError } from '../../base/errors.ts';
import { writeAtomically } from '../../base/files/atomic-write.ts';
import { readUserText } from '../../base/files/user-text.ts';
import { maskSecrets } from '../../base/text/secrets.ts';
import { findProject, memoryDir } from './places.ts';
import { screenText, tidy } from './screen-text.ts';

const HEADER = '<!-- omh terms, format 1. One a line:  - **term** (other name, another): meaning -->\n';
const LINE = /^\s*[-*+]\s+(?:\*\*(.{1,200}?):?\*\*|([^:(*]{1,200}))\s*(?:\(([^()]*)\))?\s*[:：]?\s*(\S.*)$/;

/** A word of the project's domain, as a person confirmed it. */
export interface Term {
  readonly name: string;
  /** Other names for the same thing, in any language. */
  readonly aliases: readonly string[];
  readonly meaning: string;
}

export const termsPath = (cwd: string): string => join(memoryDir(findProject(cwd).home), 'terms.md');

export const isSameName = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

export const namesOf = ({ name, aliases }: Term): string[] => [name, ...aliases];

export function formatTerm({ name, aliases, meaning }: Term): string {
  return `${name}${aliases.length > 0 ? ` (${aliases.join(', ')})` : ''}: ${meaning}`;
}

/** The confirmed terms of the project at `cwd`. */
export function readTerms(cwd: string): Term[] {
  return (readUserText(termsPath(cwd)) ?? '').split('\n').flatMap((line) => parseLine(line) ?? []);
}

/** For recall, which goes on without a file that cannot be read. */
export function readTermsOrDamage(cwd: string): { terms: Term[]; damage: string[] } {
  try {
    return { terms: readTerms(cwd), damage: [] };
  } catch (error) {
    return { terms: [], damage: [describeError(error).replaceAll('\n', ' ')] };
  }
}

/** Adds terms that a person has confirmed, each in place of one of the same name. Other lines stay as they are. */
export function writeTerms(cwd: string, terms: readonly Term[]): void {
  const checked = terms.map(checkTerm);
  const added = checked.map(({ name, ...rest }) => `- ${formatTerm({ name: `**${name}**`, ...rest })}`);
  rewrite(cwd, checked, added);
}

/** False when there was no such term. */
export function removeTerm(cwd: string, name: string): boolean {
  const found = readTerms(cwd).filter((term) => isSameName(term.name, name));
  if (found.length > 0) rewrite(cwd, found, []);
  return found.length > 0;
}

/** The term as it may be stored. */
export function checkTerm(term: Term): Term {
  const [name = '', ...aliases] = [term.name, ...term.aliases].map(screenText);
  const odd = [name, ...aliases].find((each) => each.length > 100 || /[*(),]/.test(each));
  if (odd === undefined) return { name, aliases, meaning: screenText(term.meaning) };
  throw new InputError(`"${odd}" cannot name a term.`, 'Use at most 100 characters, without * ( ) or a comma.');
}

function rewrite(cwd: string, dropped: readonly Term[], added: readonly string[]): void {
  const path = termsPath(cwd);
  const kept = (readUserText(path) ?? HEADER)
    .trimEnd()
    .split('\n')
    .filter((line) => !dropped.some(({ name }) => isSameName(name, parseLine(line)?.name ?? '')));
  writeAtomically(path, `${[...kept, ...added].join('\n')}\n`);
}

function parseLine(line: string): Term | null {
  const [, bold, bare, others = '', meaning] = LINE.exec(maskSecrets(tidy(line))) ?? [];
  if (!meaning || (!bold && !/[:：]/.test(line))) return null;
  const aliases = others.split(',').flatMap((alias) => alias.trim() || []);
  return { name: (bold ?? bare ?? '').trim(), aliases, meaning };
}
