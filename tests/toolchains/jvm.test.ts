import { expect, inject, test } from 'vitest';
import { gatedProject } from '../support/gated-project.ts';

const source = (name, body) => ({
  [`src/test/java/${name}.java`]: `import org.junit.*;\npublic class ${name} { ${body} }`,
});
const SOURCES = {
  '.gitignore': 'target\nbuild\n.gradle\n',
  ...source('RedTest', '@Test public void breaks() { Assert.fail("two is not three"); }'),
  ...source('GreenTest', '@Test public void works() {}'),
  ...source('SkippedTest', '@Ignore @Test public void later() {}'),
};
const ALL = { 'RedTest > breaks': 'failed', 'GreenTest > works': 'passed', 'SkippedTest > later': 'skipped' };

test('Maven reports each test, and neither an ignored failure nor an old report verifies', async () => {
  const plugin = (name, version) =>
    `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`;
  const pom = `<project><modelVersion>4.0.0</modelVersion><groupId>m</groupId><artifactId>m</artifactId><version>1</version>
    <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency></dependencies>
    <build><plugins>${plugin('compiler', '3.13.0')}${plugin('surefire', '3.2.5')}</plugins></build></project>`;
  const { gate, worktree } = await gatedProject({ ...SOURCES, 'pom.xml': pom }, inject('toolchains'));
  const all = await gate('mvn -B test -Dmaven.test.failure.ignore');
  expect([all.receipt.exitCode, all.verdict, all.statuses], all.log).toEqual([0, 'failed', ALL]);
  expect(all.message('breaks')).toBe('two is not three');
  expect(await gate('mvn -q test -Dtest=GreenTest')).toMatchObject({ verdict: 'passed', tests: [{ name: 'works' }] });
  worktree.write(source('RedTest', 'Missing missing;'));
  expect((await gate('mvn -q test', { focus: { files: null } })).statuses).toEqual({ m: 'unloadable' });
  worktree.git('rm', '-rfq', 'src');
  expect((await gate('rm -rf target/test-classes && mvn -q test')).verdict).toBe('no-tests');
});

test('Gradle reports each test, also of a task that is up to date', async () => {
  const build = `plugins { id 'java' }
    repositories { mavenCentral() }
    dependencies { testImplementation 'junit:junit:4.13.2' }`;
  const files = {
    ...SOURCES,
    'build.gradle': build,
    'gradle.properties': 'org.gradle.jvmargs=-XX:TieredStopAtLevel=1',
  };
  const { gate, worktree } = await gatedProject(files, inject('toolchains'));
  const all = await gate('gradle test');
  expect([all.verdict, all.statuses], all.log).toEqual(['failed', ALL]);
  expect(all.message('breaks')).toContain('two is not three');
  for (const outcome of [':test\n', ':test UP-TO-DATE']) {
    const green = await gate('gradle test --tests GreenTest');
    expect(green).toMatchObject({
      verdict: 'passed',
      tests: [{ name: 'works' }],
      log: expect.stringContaining(outcome),
    });
  }
  worktree.write(source('RedTest', 'Missing missing;'));
  expect((await gate('gradle test', { focus: { files: null } })).statuses).toEqual({
    ':compileTestJava': 'unloadable',
  });
  worktree.git('rm', '-rfq', 'src');
  const empty = await gate('gradle test');
  expect(empty.verdict, empty.log).toBe('no-tests');
});
