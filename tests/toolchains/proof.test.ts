import { expect, inject, test } from 'vitest';
import { project } from '../engine/support.ts';

const plugin = (name, version) =>
  `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`;
const POM = `<project><modelVersion>4.0.0</modelVersion><groupId>m</groupId><artifactId>m</artifactId><version>1</version>
  <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency></dependencies>
  <build><plugins>${plugin('compiler', '3.13.0')}${plugin('surefire', '3.2.5')}</plugins></build></project>`;

// Both functions are new, so nothing compiles without them. One test checks its result, and the other only calls.
test.each([
  [
    'Go',
    'go test ./...',
    { 'go.mod': 'module m\ngo 1.20\n' },
    {
      'm.go':
        'package m\nimport "strings"\nfunc half(n int) (int, error) { return n / 2, nil }\nfunc shout(s string) string { return strings.ToUpper(s) }\n',
      'm_test.go': `package m\nimport "testing"
        func TestHalves(t *testing.T) { if n, _ := half(8); n != 4 { t.Fail() } }
        func TestShouts(t *testing.T) { shout("a") }\n`,
    },
  ],
  [
    'Rust',
    'cargo test --lib',
    {
      'Cargo.toml': '[package]\nname = "m"\nversion = "0.1.0"\nedition = "2021"\n',
      '.gitignore': 'target\nCargo.lock',
      'src/lib.rs': '',
    },
    {
      'src/lib.rs': `pub fn half(n: u8) -> Option<u8> { Some(n / 2) }\npub fn shout(s: &str) -> String { s.to_uppercase() }
        #[cfg(test)] mod tests { #[test] fn halves() { assert_eq!(super::half(8), Some(4)); } #[test] fn shouts() { super::shout("a"); } }\n`,
    },
  ],
  [
    'Java',
    'mvn -q test',
    { 'pom.xml': POM, '.gitignore': 'target' },
    {
      'src/main/java/M.java':
        'class M { static int half(int n) { return n / 2; } static String shout(String s) { return s.toUpperCase(); } }',
      'src/test/java/MTest.java':
        'import org.junit.*;\npublic class MTest { @Test public void halves() { Assert.assertEquals(4, M.half(8)); } @Test public void shouts() { M.shout("a"); } }',
    },
  ],
])(
  'in %s, an emptied function still builds, and only a test that asserts proves it',
  async (_name, gate, base, change) => {
    const box = project(base);
    box.write(change);
    const { proof, reason } = await box.json(['verify', '--gate', gate], { env: inject('toolchains') });
    expect(proof, reason).toMatchObject({ grade: 'proved', tests: [expect.stringMatching(/halves/i)] });
    // The budget may end before the second function is tried. It is never taken for checked.
    expect([...proof.unchecked, ...proof.untried]).toMatchObject([{ name: expect.stringMatching(/shout$/) }]);
    expect(proof.untried.filter(({ why }) => !why.includes('time'))).toEqual([]);
  },
);
