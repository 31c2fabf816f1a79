import { join } from 'node:path';
import { type Accuracy, accuracyByLanguage, outcomesOf, percent } from '../../scripts/skill-router/evaluate.ts';
import { heldOutExamples } from '../../scripts/skill-router/examples.ts';
import { omhCommand } from '../../src/runtime/base/paths.ts';
import { downloadModel } from '../../src/runtime/knowledge/embeddings/install.ts';
import { checkoutModelFolder } from '../../src/runtime/knowledge/embeddings/model-files.ts';
import { catalogNames, readCatalogSkill } from '../../src/runtime/knowledge/skills/catalog.ts';
import { skillsForPrompt } from '../../src/runtime/knowledge/skills/for-prompt.ts';
import { openLibrary } from '../../src/runtime/knowledge/skills/library.ts';
import { shippedModel } from '../../src/runtime/knowledge/skills/retrieval/model.ts';
import { shippedPrototypes } from '../../src/runtime/knowledge/skills/retrieval/prototypes.ts';
import type { Sandbox } from '../../tests/support/sandbox.ts';
import { type Figure, median, ms, quantile, startupRatio } from '../measure.ts';

const LIMIT_MS = 10;
const OWN_SKILLS = 50;

export async function* measure(box: Sandbox): AsyncIterable<Figure> {
  const examples = heldOutExamples();
  await downloadModel(checkoutModelFolder());
  const match = omhCommand('skills', 'match', 'review my diff', '--json');
  yield startupRatio(box, 'omh skills match, by words alone', match, 4);
  box.useEmbeddings();
  yield startupRatio(box, 'omh skills match', match, 4);

  const byWords = new Map(accuracyByLanguage(outcomesOf(examples, shippedModel())));
  const describe = (each?: Accuracy): string =>
    each ? [each.first, each.topThree, each.loadedInVain].map(percent).join(' / ') : '';
  for (const [language, each] of accuracyByLanguage(outcomesOf(examples, shippedModel(), shippedPrototypes()))) {
    yield {
      name: `held-out requests, ${language}: skill first / in top three / loaded in vain`,
      measured: describe(each),
      baseline: `by words alone ${describe(byWords.get(language))}`,
      target: '≥ 75% / ≥ 90% / ≤ 10%',
      met: each.first >= 0.75 && each.topThree >= 0.9 && each.loadedInVain <= 0.1,
    };
  }

  // Only these are embedded, so they are the slow ones.
  const english = examples.filter(({ text }) => !/[가-힣]/.test(text));
  /** All that a message waits for: looking at the skill folders, embedding, ranking, and reading the chosen skills. */
  const timeOf = (name: string): Figure => {
    openLibrary(box.project).meanings()?.catchUp(OWN_SKILLS);
    skillsForPrompt('warm up the index', box.project);
    const samples = english.map(({ text }) => {
      const started = performance.now();
      skillsForPrompt(text, box.project);
      return performance.now() - started;
    });
    const slow = quantile(samples, 0.95);
    return {
      name,
      measured: `${ms(median(samples))}, p95 ${ms(slow)}`,
      target: `< ${LIMIT_MS} ms`,
      met: slow < LIMIT_MS,
    };
  };
  yield timeOf('skills for one English message');
  for (const { name, description, body } of catalogNames().slice(0, OWN_SKILLS).map(readCatalogSkill)) {
    const text = `---\ndescription: ${JSON.stringify(description)}\n---\n${body}`;
    box.write({ [join('.claude', 'skills', `own-${name}`, 'SKILL.md')]: text });
  }
  yield timeOf(`the same beside ${OWN_SKILLS} skills of the project's own`);
}
