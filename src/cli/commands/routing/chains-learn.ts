import { personAtShell, requirePerson } from '../../../runtime/base/consent.ts';
import { withLog } from '../../../runtime/base/event-log.ts';
import { parseName } from '../../../runtime/base/text/words.ts';
import { forgetLessons, readLearned } from '../../../runtime/models/learning/lessons.ts';
import { readLearningSettings } from '../../../runtime/models/learning/settings.ts';
import type { Invocation } from '../../command.ts';
import { report } from '../../output.ts';
import { changeSetting } from '../../settings.ts';
import { learningAsJson, learningAsText } from './learning-view.ts';

export async function run({ args: [word], flags }: Invocation): Promise<void> {
  const action = word === undefined ? null : parseName(word, ['on', 'off', 'reset'], 'something that learn does');
  if (action === 'reset') requirePerson('change how routes are learned');
  else if (action) await changeSetting('learning.enabled', action, personAtShell());
  const settings = readLearningSettings();
  withLog((log) => {
    if (action === 'reset') forgetLessons(log);
    const learned = readLearned(log);
    report(flags, learningAsJson(settings, learned), () => learningAsText(settings, learned));
  });
}
