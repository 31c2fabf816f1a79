import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { digest } from '../base/digest.ts';
import { describeError, errorCode, InputError } from '../base/errors.ts';
import { cachedByFile } from '../base/files/file-cache.ts';
import { readUserText } from '../base/files/user-text.ts';
import { packagePath, statePath } from '../base/paths.ts';
import { plainLine } from '../base/text/plain-text.ts';
import { didYouMean } from '../base/text/words.ts';
import { findProject } from '../knowledge/memory/places.ts';
import { parseReflex } from './format/parse.ts';
import { allSteps, type Definition, type Reflex } from './format/reflex.ts';

const MAX_FILE_BYTES = 256 * 1024;
const MAX_LEVELS = 3;
const FILE_NAME = /^([^.#~].*)\.(?:ya?ml|json)$/i;
const NAME = /^[\p{L}\p{N}][\p{L}\p{N}_-]{0,63}$/u;

/** A reflex that has no file yet. */
export interface Draft {
  readonly name: string;
  readonly text: string;
}

export interface Library {
  readonly reflexes: readonly Reflex[];
  /** What was skipped, each with its place, cause and fix. */
  readonly problems: readonly string[];
  /** Throws if there is no such reflex, or it is damaged. */
  get(name: string): Reflex;
}

type Unlinked = Omit<Reflex, 'key' | 'uses'>;

const readFile = cachedByFile((path): (Definition & { text: string }) | Error => {
  try {
    const text = readUserText(path, MAX_FILE_BYTES) ?? '';
    return { ...parseReflex(text, path), text };
  } catch (error) {
    return error as Error;
  }
});

/** The user's reflexes, the examples, the project's, then the drafts. The first of a name wins. */
export function openLibrary(cwd: string, drafts: readonly Draft[] = []): Library {
  const { root, home } = findProject(cwd);
  const problems: string[] = [];
  const found = new Map<string, Unlinked | Error>();
  const folders = [
    { origin: 'user', dir: statePath('habits'), project: null },
    { origin: 'example', dir: packagePath('data', 'habits'), project: null },
    { origin: 'project', dir: join(root, '.omh', 'habits'), project: home },
  ] as const;

  for (const { origin, dir, project } of folders) {
    for (const file of filesIn(dir, problems)) {
      const name = FILE_NAME.exec(file)?.[1]?.normalize();
      const path = join(dir, file);
      if (!name) continue;
      if (!found.has(name)) found.set(name, admit({ name, origin, path, project }));
      else if (origin !== 'example') problems.push(`${path}: another reflex has this name.\nRename the file.`);
    }
  }
  for (const { name, text } of drafts.filter((draft) => !found.has(draft.name))) {
    const path = userReflexPath(name);
    found.set(name, { ...parseReflex(text, path), name, text, path, origin: 'suggestion', project: null });
  }

  const get = (name: string): Reflex => link(found, name.normalize(), []);
  const reflexes = [...found.keys()].flatMap((name) => {
    try {
      return [get(name)];
    } catch (error) {
      problems.push(describeError(error));
      return [];
    }
  });
  return { reflexes, problems: [...new Set(problems)], get };
}

function filesIn(dir: string, problems: string[]): string[] {
  try {
    return readdirSync(dir).sort();
  } catch (error) {
    const code = errorCode(error);
    if (code !== 'ENOENT' && code !== 'ENOTDIR')
      problems.push(`${dir} cannot be read (${code}).\nCheck its permissions.`);
    return [];
  }
}

function admit(file: Pick<Reflex, 'name' | 'origin' | 'path' | 'project'>): Unlinked | Error {
  const { name, path, origin } = file;
  if (!NAME.test(name))
    return new InputError(`${path}: this is no name for a reflex.`, 'Use letters, digits and hyphens.');
  const read = readFile(path);
  if (read instanceof Error) return read;
  if (origin === 'project' && read.schedule) {
    return new InputError(
      `${path}: a project's reflex has no schedule.`,
      `Move it to ${userReflexPath(name)} and set \`folder\`.`,
    );
  }
  return { ...read, ...file };
}

function link(found: ReadonlyMap<string, Unlinked | Error>, name: string, callers: readonly Unlinked[]): Reflex {
  const reflex = found.get(name);
  const caller = callers.at(-1);
  const place = caller ? `${caller.path}: use: ` : '';
  if (reflex instanceof Error)
    throw caller ? new InputError(`${place}${name} is damaged.`, 'Repair it first.') : reflex;
  if (!reflex) {
    const hint = didYouMean(name, [...found.keys()]);
    throw new InputError(
      `${place}There is no reflex named "${plainLine(name)}".${hint}`,
      'See them all: omh habits list',
    );
  }
  if (callers.length >= MAX_LEVELS || callers.includes(reflex)) {
    const chain = [...callers, reflex].map((each) => each.name).join(' → ');
    throw new InputError(
      `${callers[0]?.path}: use: ${chain} is a circle or too deep.`,
      `Keep to ${MAX_LEVELS} levels.`,
    );
  }
  const used = new Set(allSteps(reflex.steps).flatMap((step) => (step.verb === 'use' ? [step.reflex] : [])));
  const uses = new Map([...used].map((each) => [each, link(found, each, [...callers, reflex])]));
  const keys = [...uses.values()].map(({ key }) => key);
  return { ...reflex, uses, key: digest(name, reflex.text.trimEnd(), keys) };
}

export const userReflexPath = (name: string): string => statePath('habits', `${name}.yaml`);
