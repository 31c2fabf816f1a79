// Prints CI's closing line. A failed check, or a test run that broke outside any test, counts as a failure.
import { readFileSync } from 'node:fs';

// After the checks' exit code come a report and an exit code for each suite.
const [checksExit, ...suites] = process.argv.slice(2);
let passed = 0;
let failed = checksExit === '0' ? 0 : 1;
while (suites.length > 0) {
  const [reportPath = '', exit] = suites.splice(0, 2);
  /** @type {{ numPassedTests?: number, numTotalTests?: number }} */
  const { numPassedTests = 0, numTotalTests = 0 } = JSON.parse(readFileSync(reportPath, 'utf8') || '{}');
  passed += numPassedTests;
  // A skipped test counts as failed: no test here may be left out silently.
  failed += Math.max(numTotalTests - numPassedTests, exit === '0' ? 0 : 1);
}

console.log(`${passed} passed, ${failed} failed`);
process.exitCode = failed === 0 ? 0 : 1;
