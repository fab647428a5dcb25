//! Each reader against its real runner. Those that need more than Rust are run by `.ci/run`.

use expect_test::{Expect, expect};

use crate::support::Sandbox;

struct Suite {
    app: Sandbox,
}

impl Suite {
    fn new(command: &str, files: &[(&str, &str)]) -> Self {
        let app = Sandbox::named("my app");
        app.git("init");
        for (file, content) in files {
            app.write(file, content);
        }
        let suite = Self { app };
        suite.using(command);
        suite.app.commit();
        suite
    }

    fn using(&self, command: &str) -> &Self {
        self.app.ok(&format!("config set commands.test {}", shlex::try_quote(command).unwrap()));
        self
    }

    /// Each test on a line, and how many ran in all.
    fn listed(&self, names: &str) -> (String, u64) {
        let report = self.app.run(&format!("test --json {names}")).json();
        let line = |test: &serde_json::Value| {
            let place = format!("{}:{}", test["file"].as_str().unwrap_or("?"), test["line"]);
            format!(
                "{} {} {}\n",
                test["outcome"].as_str().unwrap(),
                test["id"].as_str().unwrap(),
                place.trim_end_matches(":null")
            )
        };
        let mut lines: Vec<_> =
            report["tests"].as_array().unwrap_or_else(|| panic!("{report}")).iter().map(line).collect();
        lines.sort();
        let counts = &report["runs"][0]["tests"];
        let ran = counts["passed"].as_u64().zip(counts["failed"].as_u64()).unwrap_or_else(|| panic!("{report}"));
        (lines.concat(), ran.0 + ran.1)
    }

    /// The one failure that every suite here has is `wrong`, whose message holds `marker`.
    fn reads(&self, expected: &Expect) -> &Self {
        expected.assert_eq(&self.listed("").0);
        let refusal = self.app.run("test").exits(3).says("wrong").says("marker");
        assert!(refusal.stdout.lines().count() <= 27, "{}", refusal.stdout);
        self
    }

    /// The same results by another way to the runner.
    fn also_through(&self, commands: &[&str]) -> &Self {
        let (own, expected) = (self.app.ok("config get commands.test").stdout, self.listed("").0);
        for command in commands {
            assert_eq!(self.using(command).listed("").0, expected, "{command}");
        }
        self.using(own.trim())
    }

    fn runs_file(&self, name: &str, tests: u64) -> &Self {
        assert_eq!(self.listed(name).1, tests, "{name}");
        self
    }

    fn runs_alone(&self, name: &str, tests: u64) -> &Self {
        self.runs_file(name, tests).app.ok(&format!("test {name}"));
        self
    }

    /// A scenario holds where its arguments pick a test that passes, and not where they pick none.
    fn scenarios(&self, some: &str, none: &[&str]) -> &Self {
        self.app.ok("start demo --flow deliver");
        self.app.ok(&format!("scenario add some -- {some}"));
        self.app.ok("scenario run some");
        for (at, arguments) in none.iter().enumerate() {
            self.app.ok(&format!("scenario add none{at} -- {arguments}"));
            self.app.run(&format!("scenario run none{at}")).exits(3);
        }
        self
    }

    fn fails_to_load(&self, file: &str, content: &str, said: &str) {
        self.app.write(file, content);
        let listed = self.listed("").0;
        assert!(listed.lines().any(|line| line.starts_with("didNotLoad") && line.contains(file)), "{listed}");
        self.app.run("test").exits(3).says("did not load").says(said);
    }
}

const CRATE: [(&str, &str); 3] = [
    ("Cargo.toml", "[package]\nname = 'words'\nedition = '2021'\n[profile.dev]\ndebug = false"),
    (
        "src/lib.rs",
        "/// ```\n/// words::f();\n/// ```\npub fn f() {}\n#[test] fn fine() {}\n#[test] #[ignore] fn later() {}\n#[test] #[should_panic] fn panics() { panic!() }",
    ),
    ("tests/api.rs", "#[test] fn wrong() {\n  println!(\"test fake ... FAILED\");\n  assert_eq!(1, 2, \"marker\");\n}"),
];

#[test]
fn cargo() {
    Suite::new("cargo test", &CRATE)
        .reads(&expect![["
            failed api::wrong tests/api.rs:3
            passed doc::src/lib.rs - f src/lib.rs:1
            passed words::fine src/lib.rs
            passed words::panics src/lib.rs
            skipped words::later src/lib.rs
        "]])
        .runs_alone("fine", 1)
        .runs_file("tests/api.rs", 1)
        .scenarios("fine", &["nomatch", "later"])
        .fails_to_load("tests/api.rs", "fn f() { nope() }", "cannot find function");
}

#[test]
#[ignore = "needs nextest"]
fn nextest() {
    Suite::new("cargo nextest run", &CRATE)
        .reads(&expect![["
            failed words/api::wrong tests/api.rs:3
            passed words::fine src/lib.rs
            passed words::panics src/lib.rs
            skipped words::later src/lib.rs
        "]])
        .runs_alone("fine", 1)
        .scenarios("fine", &["nomatch --no-tests=pass"])
        .fails_to_load("tests/api.rs", "fn f() { nope() }", "cannot find function");
}

const PYTEST: &str = "import pytest
def test_fine(): pass
class TestSums:
    @pytest.mark.parametrize('n', ['a.b', 2])
    def test_wrong(self, n):
        assert n == 2, 'marker'
def test_throws(): raise OSError
@pytest.mark.skip
def test_later(): pass
@pytest.mark.xfail
def test_known(): assert False
";

#[test]
#[ignore = "needs pytest, uv, Poetry and tox"]
fn pytest() {
    let files = [
        ("tests/test_a.py", PYTEST),
        ("Makefile", "test:\n\t@$(PYTHON) pytest -q\n"),
        ("pyproject.toml", "[tool.poetry]\npackage-mode = false"),
        ("poetry.toml", "[virtualenvs]\ncreate = false"),
        ("tox.ini", "[tox]\nskipsdist = true\n[testenv]\nallowlist_externals = pytest\ncommands = pytest"),
    ];
    let others = ["make test", "uv run --no-project pytest", "poetry run pytest", "tox", "pytest | cat"];
    let suite = Suite::new("python -m pytest", &files);
    suite
        .reads(&expect![["
        errored tests/test_a.py::test_throws tests/test_a.py:7
        expectedFailure tests/test_a.py::test_known tests/test_a.py:10
        failed tests/test_a.py::TestSums::test_wrong[a.b] tests/test_a.py:6
        passed tests/test_a.py::TestSums::test_wrong[2] tests/test_a.py:4
        passed tests/test_a.py::test_fine tests/test_a.py:2
        skipped tests/test_a.py::test_later tests/test_a.py:8
    "]])
        .also_through(&others)
        .runs_alone("test_fine", 1)
        .runs_alone("'wrong[2]'", 1);
    suite.using("pytest --junitxml=own.xml").app.run("test").exits(3).says("test_wrong[a.b] (tests/test_a.py:6)");
    assert!(suite.app.has("own.xml"));
    suite.using("pytest").scenarios("-k fine", &["-k nomatch", "-k later"]).fails_to_load(
        "tests/test_b.py",
        "import nope",
        "No module named 'nope'",
    );
}

#[test]
#[ignore = "needs pytest"]
fn what_is_added_never_breaks_a_command_that_worked() {
    let files = [
        ("test_a.py", "def test_a(): pass"),
        ("conftest.py", "def pytest_configure(config): assert not config.option.xmlpath"),
    ];
    let app = Suite::new("echo run >> ../runs; pytest", &files).app;
    app.ok("test").says("could not be read");
    app.ok("doctor").remarks("pytest could not be made to report");
    app.write("test_a.py", "import pytest\n@pytest.mark.skip\ndef test_a(): pass");
    app.run("test").exits(3).says("ran no test");
    assert_eq!(app.test_runs(), 3);
}

const UNITTEST: &str = "import unittest
class A(unittest.TestCase):
    def test_fine(self):
        'Has a docstring'
        print('and prints', flush=True)
    def test_wrong(self):
        for n in (1, 2):
            with self.subTest(n=n): self.assertEqual(n, 1, 'marker')
    def test_throws(self): raise OSError
    @unittest.skip('why')
    def test_later(self): pass
    @unittest.expectedFailure
    def test_known(self): self.fail()
";

#[test]
#[ignore = "needs Python and Django"]
fn unittest() {
    let manage = "import sys, django.conf, django.core.management\ndjango.conf.settings.configure()\ndjango.core.management.execute_from_command_line(sys.argv)";
    Suite::new("python -m unittest", &[("test_a.py", UNITTEST), ("manage.py", manage)])
        .reads(&expect![["
            errored test_a.A.test_throws test_a.py:9
            expectedFailure test_a.A.test_known test_a.py
            failed test_a.A.test_wrong test_a.py:8
            passed test_a.A.test_fine test_a.py
            skipped test_a.A.test_later test_a.py
        "]])
        .also_through(&["python manage.py test"])
        .runs_alone("test_fine", 1)
        .scenarios("-k fine", &["-k nomatch", "-k later"])
        .fails_to_load("test_b.py", "import nope", "No module named 'nope'");
}

/// The same tests for each JavaScript runner, behind `npm test`.
fn javascript(script: &str, imports: &str) -> Suite {
    let tests = "describe('sums', () => {
  it('fine (1+1)', () => {});
  it('wrong', () => {
    assert.equal(1, 2, 'marker');
  });
  it('throws', () => { throw new TypeError('no') });
  it.skip('later', () => {});
});";
    let manifest =
        serde_json::json!({"scripts": {"test": script, "all": "npm test", "then": format!("{script} && echo done")}});
    let files = [
        ("package.json", &*manifest.to_string()),
        ("test/a.test.js", &format!("const assert = require('node:assert'); {imports}\n{tests}")),
        ("test/b.test.js", &format!("{imports}\nit('other', () => {{}});")),
        ("Makefile", &format!(".PHONY: test\ntest:\n\t{script}\n")),
    ];
    Suite::new("npm test", &files)
}

fn exercise(suite: &Suite, filter: &str) {
    suite.runs_alone("fine", 1).runs_alone("test/b.test.js", 1);
    suite.scenarios(&format!("{filter}=fine"), &[&format!("{filter}=nomatch"), &format!("{filter}=later")]);
    suite.fails_to_load("test/b.test.js", "require('./nope')", "nope");
}

#[test]
#[ignore = "needs Jest"]
fn jest() {
    let suite = javascript("jest", "");
    suite
        .reads(&expect![["
            errored test/a.test.js::sums > throws test/a.test.js:7
            failed test/a.test.js::sums > wrong test/a.test.js:5
            passed test/a.test.js::sums > fine (1+1) test/a.test.js
            passed test/b.test.js::other test/b.test.js
            skipped test/a.test.js::sums > later test/a.test.js
        "]])
        .also_through(&["npm run all", "jest --watchAll && echo done"]);
    exercise(&suite, "--testNamePattern");
}

#[test]
#[ignore = "needs Vitest"]
fn vitest() {
    let suite = javascript("vitest --globals", "");
    suite
        .reads(&expect![["
        errored test/a.test.js::sums > throws test/a.test.js:7
        failed test/a.test.js::sums > wrong test/a.test.js:5
        passed test/a.test.js::sums > fine (1+1) test/a.test.js
        passed test/b.test.js::other test/b.test.js
        skipped test/a.test.js::sums > later test/a.test.js
    "]])
        .also_through(&["vitest --globals --watch --reporter=dot"]);
    exercise(&suite, "--testNamePattern");
}

#[test]
#[ignore = "needs Mocha"]
fn mocha() {
    let suite = javascript("mocha --reporter dot", "");
    suite
        .reads(&expect![["
        errored test/a.test.js::sums > throws test/a.test.js:7
        failed test/a.test.js::sums > wrong test/a.test.js:5
        passed test/a.test.js::sums > fine (1+1) test/a.test.js
        passed test/b.test.js::other test/b.test.js
        skipped test/a.test.js::sums > later test/a.test.js
    "]])
        .also_through(&["make test", "mocha --watch", "mocha --parallel --jobs 2"]);
    exercise(&suite, "--grep");
}

#[test]
#[ignore = "needs npm"]
fn node() {
    let suite = javascript("node --test", "const { describe, it } = require('node:test');");
    suite
        .reads(&expect![["
        errored test/a.test.js::sums > throws test/a.test.js:7
        failed test/a.test.js::sums > wrong test/a.test.js:5
        passed test/a.test.js::sums > fine (1+1) test/a.test.js:3
        passed test/b.test.js::other test/b.test.js:2
        skipped test/a.test.js::sums > later test/a.test.js:8
    "]])
        .also_through(&["make test", "npm run then", "node --test --test-reporter=dot"]);
    suite.using("node --test --watch").app.run("test").exits(3).says("watch mode");
    exercise(suite.using("npm test"), "--test-name-pattern");
}

#[test]
#[ignore = "needs npm"]
fn a_filter_that_never_reaches_the_runner_picks_only_tests_that_bear_its_name() {
    let suite = javascript("node --test", "const { describe, it } = require('node:test');");
    suite.app.remove("test/a.test.js");
    suite.using("npm run then").scenarios("other", &["nomatch"]);
    suite.app.write("test/b.test.js", "require('node:assert').ok(true)");
    suite.using("npm test").app.ok("test").says("1 passed");
}

#[test]
#[ignore = "needs Bun"]
fn bun() {
    let suite = javascript("bun test", "");
    suite
        .reads(&expect![["
        errored test/a.test.js::sums > throws test/a.test.js:7
        failed test/a.test.js::sums > wrong test/a.test.js:5
        passed test/a.test.js::sums > fine (1+1) test/a.test.js:3
        passed test/b.test.js::other test/b.test.js:2
        skipped test/a.test.js::sums > later test/a.test.js:8
    "]])
        .also_through(&["make test", "bun run test"]);
    exercise(&suite, "--test-name-pattern");
}

const GO: &str = r#"package sums
import "testing"
func TestFine(t *testing.T) { t.Parallel() }
func TestCases(t *testing.T) {
    t.Run("wrong one", func(t *testing.T) { t.Errorf("marker") })
    t.Run("later", func(t *testing.T) { t.Skip() })
    t.Run("right", func(t *testing.T) {})
}"#;

#[test]
#[ignore = "needs Go"]
fn go() {
    let panics = "package app\nimport \"testing\"\nfunc TestThrows(t *testing.T) { panic(1) }";
    let files = [
        ("go.mod", "module example.com/app\ngo 1.21"),
        ("sums/a_test.go", GO),
        ("b_test.go", panics),
        ("Makefile", "test:\n\tgo test ./...\n"),
    ];
    Suite::new("go test -cover ./...", &files)
        .reads(&expect![["
            errored example.com/app::TestThrows b_test.go:3
            failed example.com/app/sums::TestCases sums/a_test.go:4
            failed example.com/app/sums::TestCases/wrong_one sums/a_test.go:5
            passed example.com/app/sums::TestCases/right sums/a_test.go:4
            passed example.com/app/sums::TestFine sums/a_test.go:3
            skipped example.com/app/sums::TestCases/later sums/a_test.go:6
        "]])
        .also_through(&["make test", "go test -json ./..."])
        .runs_alone("TestFine", 1)
        .runs_file("b_test.go", 1)
        .runs_alone("TestCases/right", 2)
        .scenarios("-run Fine", &["-run Nomatch"])
        .fails_to_load("sums/a_test.go", "package sums\nfunc f() { nope() }", "undefined: nope");
}

const JAVA_FILE: &str = "src/test/java/app/ATest.java";
const JAVA: &str = "package app; import org.junit.*;
public class ATest {
  @Test public void fine() {}
  @Test public void wrong() { Assert.fail(\"marker\"); }
  @Test public void throwing() { throw new IllegalStateException(); }
  @Ignore @Test public void later() {}
}";

#[test]
#[ignore = "needs Debian's Maven, its plugins and JUnit"]
fn maven() {
    let repository = std::path::Path::new("/usr/share/maven-repo/org/apache/maven/plugins");
    let plugin = |name: &str| {
        let versions = std::fs::read_dir(repository.join(format!("maven-{name}-plugin"))).unwrap();
        let version = versions.map(|version| version.unwrap().file_name().into_string().unwrap()).min().unwrap();
        format!("<plugin><artifactId>maven-{name}-plugin</artifactId><version>{version}</version></plugin>")
    };
    let pom = format!(
        "<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>a</artifactId><version>1</version>\
         <properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>\
         <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>\
         <build><plugins>{}</plugins></build></project>",
        ["resources", "compiler", "surefire"].map(plugin).concat()
    );
    let settings = "--offline\n-Dmaven.repo.local=/usr/share/maven-repo\n";
    let suite = Suite::new("mvn -B test", &[("pom.xml", &pom), (".mvn/maven.config", settings), (JAVA_FILE, JAVA)]);
    suite
        .reads(&expect![["
        errored app.ATest::throwing src/test/java/app/ATest.java:5
        failed app.ATest::wrong src/test/java/app/ATest.java:4
        passed app.ATest::fine src/test/java/app/ATest.java
        skipped app.ATest::later src/test/java/app/ATest.java
    "]])
        .runs_alone("fine", 1)
        .fails_to_load(JAVA_FILE, "class ATest { Nope nope; }", "cannot find symbol");
    assert_eq!(
        suite.listed("").0.lines().count(),
        1,
        "the reports of the earlier run are still there, and do not count"
    );
}

#[test]
#[ignore = "needs Gradle and Debian's JUnit"]
fn gradle() {
    let build = "plugins { id 'java' }\ndependencies { testImplementation files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar') }";
    let suite = Suite::new("gradle --offline --no-daemon test", &[("build.gradle", build), (JAVA_FILE, JAVA)]);
    suite
        .reads(&expect![["
        errored app.ATest::throwing src/test/java/app/ATest.java:5
        failed app.ATest::wrong src/test/java/app/ATest.java:4
        passed app.ATest::fine src/test/java/app/ATest.java
        skipped app.ATest::later src/test/java/app/ATest.java
    "]])
        .runs_alone("fine", 1);
    suite.app.write("README.md", "An edit that leaves the task up to date");
    assert_eq!(suite.listed("fine").1, 1);
    suite.fails_to_load(JAVA_FILE, "class ATest { Nope nope; }", "cannot find symbol");
}

#[test]
fn any_other_runner_plugs_in_through_junit_xml() {
    let xml = "\u{feff}<testsuites><testcase name='top'/><testsuite><testcase classname='A' name='wrong' file='a.rb' line='2'>\
               <failure message='\x1b[31mmarker'>a.rb:7</failure></testcase><testcase classname='A' name='same'/>\
               <testcase classname='A' name='same'><skipped/></testcase></testsuite></testsuites>";
    let suite =
        Suite::new("{ run = 'mkdir -p out && cp sample out/all.xml', report = 'out/*.xml' }", &[("sample", xml)]);
    suite.reads(&expect![["
        failed A::wrong a.rb:7
        passed A::same ?
        passed top ?
        skipped A::same #2 ?
    "]]);
    suite.app.ok("doctor").omits("⚠");
    suite.using("true").app.ok("test").says("could not be read");
    suite.app.ok("doctor").remarks("wrote no JUnit XML that matches out/*.xml");
}

#[test]
fn a_refusal_keeps_to_its_room_however_many_tests_fail() {
    let cases = (0..500)
        .map(|at| format!("<testcase name='wrong{at}'><failure>{}</failure></testcase>", "marker\n".repeat(50)));
    let xml = format!("<testsuite>{}</testsuite>", cases.collect::<String>());
    let app = Suite::new("{ run = 'cp sample all.xml; exit 1', report = 'all.xml' }", &[("sample", &xml)]).app;
    let refusal = app.run("test").exits(3).says("500 failing\n  | wrong0\n  |   marker\n").says("… and 493 more");
    assert!(refusal.stdout.lines().count() <= 27, "{}", refusal.stdout);
}
