// Jest's command line calls `runCLI` of @jest/core, which returns every result.
const Module = require('node:module');
const { attempt, claim, focus, inFocus, reportAtExit } = require('./gate.cjs');

function casesOfFile({ testFilePath: file, testResults, testExecError, failureMessage }) {
  const cases = testResults.map(({ ancestorTitles, title, status, failureMessages }) => ({
    file,
    suites: ancestorTitles,
    name: title,
    status: status === 'passed' || status === 'failed' ? status : 'skipped',
    message: status === 'failed' ? failureMessages.join('\n') : undefined,
  }));
  if (!testExecError) return cases;
  const status = cases.length > 0 ? 'failed' : 'unloadable';
  return [...cases, { file, suites: [], name: '', status, message: testExecError.message || failureMessage }];
}

function skipOtherFiles({ prototype }) {
  const { getTestPaths } = prototype;
  prototype.getTestPaths = async function (...args) {
    const found = await getTestPaths.apply(this, args);
    return attempt(() => ({ ...found, tests: found.tests.filter(({ path }) => inFocus(path)) })) ?? found;
  };
}

function listenTo(core) {
  if (focus?.files) skipOtherFiles(core.SearchSource);
  const runCLI = async (argv, ...rest) => {
    let outcome;
    claim();
    reportAtExit('jest', () => outcome?.results.testResults.flatMap(casesOfFile));
    const focused = {
      ...(focus && { bail: 0 }),
      ...(focus?.files && { passWithNoTests: true, coverageThreshold: '{}' }),
    };
    outcome = await core.runCLI({ ...argv, ...focused }, ...rest);
    return outcome;
  };
  return { ...core, runCLI };
}

module.exports = () => {
  const load = Module._load;
  let wrapped;
  Module._load = function (request, ...rest) {
    const loaded = load.call(this, request, ...rest);
    if (request !== '@jest/core') return loaded;
    wrapped ??= attempt(() => listenTo({ __esModule: true, ...loaded })) ?? loaded;
    return wrapped;
  };
};
