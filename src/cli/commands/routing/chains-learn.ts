import { requirePerson } from '../../../runtime/base/consent.ts';
import { withLog } from '../../../runtime/base/event-log.ts';
import { parseName } from '../../../runtime/base/text/words.ts';
import { forgetLessons, readLearned } from '../../../runtime/models/learning/lessons.ts';
import { readLearningSettings, saveLearningSettings } from '../../../runtime/models/learning/settings.ts';
import type { Invocation } from '../../command.ts';
import { report } from '../../output.ts';
import { learningAsJson, learningAsText } from './learning-view.ts';

export function run({ args: [word], flags }: Invocation): void {
  const action = word === undefined ? null : parseName(word, ['on', 'off', 'reset'], 'something that learn does');
  if (action) requirePerson('change how routes are learned');
  if (action === 'on' || action === 'off')
    saveLearningSettings({ ...readLearningSettings(), enabled: action === 'on' });
  const settings = readLearningSettings();
  withLog((log) => {
    if (action === 'reset') forgetLessons(log);
    const learned = readLearned(log);
    report(flags, learningAsJson(settings, learned), () => learningAsText(settings, learned));
  });
}
