//! Detection, and "no test ran", against real test runners. Those that need more than Rust are run by `.ci/run`.

use crate::support::Sandbox;

/// `tests` holds the test file with no test, with a skipped one, a failing one, and a passing one.
fn exercise(files: &[(&str, &str)], detected: &str, file: &str, tests: [&str; 4]) -> Sandbox {
    let app = Sandbox::repository();
    for (file, content) in files.iter().chain(&[(file, tests[3])]) {
        app.write(file, content);
    }
    app.commit();
    assert_eq!(app.ok("config get commands.test").stdout.trim().replace("python3", "python"), detected);
    app.stage("build checks = [{ changed = '**' }, { command = 'test' }]\nreview checks = [{ unchanged = '**' }, { command = 'test' }]");
    app.ok("run work");
    app.run("check").exits(3).says("no file outside").omits("Whole log");
    for (content, said) in tests.iter().zip(["ran no test", "ran no test", "failed with exit"]) {
        app.write(file, content);
        app.run("check").exits(3).says(said);
    }
    app.run("check").says("expected_marker");
    app.write(file, format!("{}\n", tests[3]));
    app.ok("run work --done");
    app.ok("run work --done").says("passed earlier on this tree");
    app
}

#[test]
fn cargo() {
    let manifest = [("Cargo.toml", "[package]\nname = 'a'\nedition = '2021'\n[lib]\ndoctest = false")];
    let tests =
        ["", "#[test] #[ignore] fn a() {}", "#[test] fn a() { panic!(\"expected_marker\") }", "#[test] fn a() {}"];
    exercise(&manifest, "cargo test", "src/lib.rs", tests);
}

#[test]
#[ignore = "needs npm"]
fn npm() {
    let manifest = [("package.json", r#"{"scripts": {"test": "node --test"}}"#)];
    let tests = [
        "describe('a', () => {})",
        "test.skip('a', () => {})",
        "test('a', () => { throw Error('expected_marker') })",
        "test('a', () => {})",
    ];
    let tests = tests.map(|test| format!("const {{ test, describe }} = require('node:test');\n{test}"));
    exercise(&manifest, "npm test", "a.test.js", tests.each_ref().map(String::as_str));
}

#[test]
#[ignore = "needs pytest"]
fn pytest() {
    let tests = [
        "",
        "import pytest\n@pytest.mark.skip\ndef test_a(): pass",
        "def test_a(): assert not 'expected_marker'",
        "def test_a(): pass",
    ];
    exercise(&[], "python -m pytest", "tests/test_a.py", tests);
}

#[test]
#[ignore = "needs Python"]
fn unittest() {
    let tests = [
        "pass",
        "@unittest.skip('')\n def test_a(self): pass",
        "def test_a(self): self.fail('expected_marker')",
        "def test_a(self): pass",
    ];
    let tests = tests.map(|test| format!("import unittest\nclass A(unittest.TestCase):\n {test}"));
    exercise(&[], "python -m unittest discover -s tests", "tests/test_a.py", tests.each_ref().map(String::as_str));
}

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
    let tests = [
        "",
        "@org.junit.Ignore @org.junit.Test public void a() {}",
        "@org.junit.Test public void a() { org.junit.Assert.fail(\"expected_marker\"); }",
        "@org.junit.Test public void a() {}",
    ];
    let tests = tests.map(|test| format!("public class ATest {{ {test} }}"));
    let files =
        [("pom.xml", pom.as_str()), (".mvn/maven.config", "--offline\n-Dmaven.repo.local=/usr/share/maven-repo\n")];
    exercise(&files, "mvn -B test", "src/test/java/ATest.java", tests.each_ref().map(String::as_str));
}

#[test]
fn other_kinds_of_project_are_detected() {
    let script = r#"{"scripts": {"test": "vitest", "lint": "eslint ."}}"#;
    let kinds = [
        (vec![("go.mod", "")], Some("go test -v ./...")),
        (vec![("build.gradle.kts", "")], Some("gradle test")),
        (vec![("package.json", script), ("pnpm-lock.yaml", "")], Some("pnpm test")),
        (vec![("package.json", script), ("yarn.lock", "")], Some("yarn test")),
        (vec![("pyproject.toml", ""), ("uv.lock", "")], Some("uv run python -m pytest")),
        (vec![("package.json", r#"{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}"#)], None),
    ];
    for (files, expected) in kinds {
        let app = Sandbox::empty();
        for (file, content) in files {
            app.write(file, content);
        }
        assert_eq!(app.ok("config get --json").json()["value"]["commands"]["test"].as_str(), expected);
    }
}
