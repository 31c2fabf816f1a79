import { InputError } from '../../base/errors.ts';
import { statePath } from '../../base/paths.ts';
import { plainLine } from '../../base/text/plain-text.ts';
import { didYouMean } from '../../base/text/words.ts';
import { isReadable, meaningOf } from '../embeddings/embedder.ts';
import { MeaningIndex } from '../embeddings/meaning-index.ts';
import { findModel } from '../embeddings/model-files.ts';
import { catalogNames, readCatalogSkill } from './catalog.ts';
import { findOwnSkills } from './own-skills.ts';
import { shippedModel } from './retrieval/model.ts';
import { shippedPrototypes } from './retrieval/prototypes.ts';
import { type Candidates, type Match, rank } from './retrieval/rank.ts';
import type { SkillText } from './retrieval/text-match.ts';
import type { Skill } from './skill.ts';

/** Every skill that applies in one directory: the project's, then the user's, then the catalog's. */
export interface Library {
  /** What was skipped, each with its place, cause and fix. */
  readonly problems: readonly string[];
  all(): Skill[];
  /** Takes a catalog skill's name with or without `omh-`. Throws if there is no such skill. */
  get(name: string): Skill;
  match(request: string): Match[];
  /** The meanings of the skills that have no examples. Null without the embedding model. */
  meanings(): MeaningIndex | null;
}

let shippedNames: readonly string[] | undefined;

/** Cheap enough to call for every message, so a skill that was just written is found. */
export function openLibrary(cwd: string): Library {
  const { skills, disabled, problems } = findOwnSkills(cwd);
  shippedNames ??= catalogNames();
  const own = new Map(skills.map((skill) => [skill.name, skill]));
  const names = [...new Set([...own.keys(), ...shippedNames])];
  const mayLoad = (name: string): boolean =>
    !name.startsWith('ulw-') && !disabled.includes(name) && own.get(name)?.routed !== false;
  const read = (name: string): Skill => own.get(name) ?? readCatalogSkill(name);
  const candidates = (): Candidates => {
    const { labels } = shippedModel();
    const loadable = names.filter(mayLoad);
    // A skill that replaces one of the catalog's inherits its examples.
    const trained = new Set(loadable.filter((name) => name.startsWith('omh-') && labels.includes(name)));
    return { trained, untrained: loadable.filter((name) => !trained.has(name)).map(read) };
  };

  return {
    problems,
    all: () => names.map((name) => ({ ...read(name), routed: mayLoad(name) })),
    get(asked) {
      const name = [asked, `omh-${asked}`].find((each) => names.includes(each));
      if (name) return { ...read(name), routed: mayLoad(name) };
      const hint = didYouMean(asked, names) || didYouMean(`omh-${asked}`, names);
      throw new InputError(`There is no skill named "${plainLine(asked)}".${hint}`, 'See them all: omh skills list');
    },
    match(request) {
      const known = candidates();
      const meaning = meaningOf(request);
      if (!meaning) return rank(shippedModel(), known, request);
      const cosines = descriptionIndex(known.untrained).similarities(meaning);
      return rank(shippedModel(), known, request, { meaning, prototypes: shippedPrototypes(), cosines });
    },
    meanings: () => (findModel() === undefined ? null : descriptionIndex(candidates().untrained)),
  };
}

let last: { readonly identity: string; readonly index: MeaningIndex } | undefined;

/** The meanings of skills that have no examples, in their order. It is made again only when they change. */
function descriptionIndex(skills: readonly SkillText[]): MeaningIndex {
  const descriptions = skills.map(({ description }) => description);
  const identity = JSON.stringify([statePath(), descriptions]);
  if (last?.identity !== identity) {
    last?.index.close();
    const texts = descriptions.map((text) => (isReadable(text) ? text : ''));
    last = { identity, index: new MeaningIndex('skills', texts) };
  }
  return last.index;
}
