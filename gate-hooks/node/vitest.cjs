// Each of Vitest's own reporters is handed the running Vitest, whose state holds every result.
const { existsSync } = require('node:fs');
const { join } = require('node:path');
const { pathToFileURL } = require('node:url');
const { attempt, beforeMain, claim, focus, inFocus, messageOf, reportAtExit } = require('./gate.cjs');

const messageIn = ({ result }) => (result?.errors?.length ? result.errors.map(messageOf).join('\n') : undefined);

function casesIn(task, file, suites) {
  const { name, tasks, result } = task;
  const message = messageIn(task);
  if (!tasks) {
    const status = { pass: 'passed', fail: 'failed' }[result?.state] ?? 'skipped';
    return [{ file, suites, name, status, message: status === 'failed' ? message : undefined }];
  }
  const inner = tasks.flatMap((child) => casesIn(child, file, [...suites, name]));
  return message ? [...inner, { file, suites, name, status: 'failed', message }] : inner;
}

function casesOfFile(task) {
  const { filepath: file, tasks, projectName } = task;
  const cases = tasks.flatMap((child) => casesIn(child, file, projectName ? [projectName] : []));
  const message = messageIn(task);
  if (!message) return cases;
  return [...cases, { file, suites: [], name: '', status: cases.length > 0 ? 'failed' : 'unloadable', message }];
}

function applyFocus(vitest) {
  for (const { config } of [vitest, ...(vitest.projects ?? [])]) config.bail = 0;
  if (!focus.files) return;
  vitest.config.passWithNoTests = true;
  // A part of the tests cannot reach the coverage that is asked of all.
  if (vitest.coverageProvider?.options) vitest.coverageProvider.options.thresholds = undefined;
}

module.exports = (root) => {
  let vitest;
  claim();
  reportAtExit('vitest', () => vitest?.state.getFiles().flatMap(casesOfFile));
  beforeMain(async () => {
    const paths = ['node.js', 'reporters.js'].map((name) => join(root, 'dist', name)).filter(existsSync);
    const exported = Object.assign({}, ...(await Promise.all(paths.map((path) => import(pathToFileURL(path).href)))));
    for (const [name, reporter] of Object.entries(exported)) {
      const onInit = name.endsWith('Reporter') && reporter.prototype?.onInit;
      if (!onInit) continue;
      reporter.prototype.onInit = function (running, ...rest) {
        vitest ??= running;
        if (focus) attempt(() => applyFocus(running));
        return onInit.call(this, running, ...rest);
      };
    }
    if (!focus?.files) return;
    const { prototype } = exported.BaseSequencer;
    const { sort } = prototype;
    prototype.sort = function (files) {
      return sort.call(this, attempt(() => files.filter((each) => inFocus(each.moduleId ?? each[1]))) ?? files);
    };
  });
};
