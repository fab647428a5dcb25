//! The commands that a new project is given.

use crate::support::Sandbox;

#[test]
fn each_kind_of_project_gets_its_test_lint_and_type_checks() {
    let script = r#"{"scripts": {"test": "vitest", "lint": "eslint ."}}"#;
    let tools = r#"{"devDependencies": {"jest": "1", "eslint": "1", "typescript": "1"}}"#;
    let extras = "[project.optional-dependencies]\ntest = ['pytest>=8']\n[dependency-groups]\ndev = ['ruff']\ntyping = ['mypy']\n[tool.ruff]\n[tool.mypy]";
    let kinds: [(&[(&str, &str)], &str); 16] = [
        (&[("Cargo.toml", "[workspace]")], "cargo build --workspace; cargo clippy --workspace; cargo test --workspace"),
        (&[("go.mod", "")], "go build ./...; go vet ./...; go test ./..."),
        (&[("pom.xml", "")], "mvn -B compile; mvn -B test"),
        (&[("build.gradle.kts", "")], "gradle classes; gradle test"),
        (&[("package.json", script), ("pnpm-lock.yaml", "")], "pnpm run lint; pnpm test"),
        (&[("package.json", script), ("bun.lock", "")], "bun run lint; bun run test"),
        (&[("package.json", "{}"), ("bun.lock", "")], "bun test"),
        (
            &[("package.json", tools), ("yarn.lock", ""), ("eslint.config.js", ""), ("tsconfig.json", "")],
            "yarn eslint .; yarn jest; yarn tsc --noEmit",
        ),
        (&[("package.json", r#"{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}"#)], ""),
        (
            &[("pyproject.toml", extras), ("uv.lock", "")],
            "uv run python -m ruff check --no-fix; uv run --extra test python -m pytest; uv run --group typing python -m mypy .",
        ),
        (&[("pyproject.toml", "[tool.poetry]")], "poetry run python -m pytest"),
        (
            &[("tests/test_a.py", ""), (".venv/bin/python", ""), (".venv/Scripts/python.exe", "")],
            if cfg!(windows) { ".venv\\Scripts\\python.exe -m pytest" } else { ".venv/bin/python -m pytest" },
        ),
        (&[("tests/test_a.py", "unittest.TestCase")], "python -m unittest discover -s tests"),
        (&[("manage.py", "import django")], "python manage.py test"),
        (&[("Makefile", ".PHONY: test\nall lint: a\ntest:\n\tprove")], "make lint; make test"),
        (&[("Makefile", "test := 1\nall:\n\ttest: no")], ""),
    ];
    for (files, expected) in kinds {
        let app = Sandbox::empty();
        for (file, content) in files {
            app.write(file, content);
        }
        let shown = app.ok("init --host codex").stdout.replace("python3", "python");
        let chosen: Vec<_> =
            shown.lines().filter_map(|line| Some(line.strip_prefix("Command ")?.split_once(": ")?.1)).collect();
        assert_eq!(chosen.join("; "), expected);
    }
}
