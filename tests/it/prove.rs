//! `prove`, on branches of projects that know nothing of steprail.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{
    Ran, Sandbox,
    shop::{RUNNER, SETTINGS},
    wait_until,
};

struct Branch {
    app: Sandbox,
}

impl Branch {
    /// The files are committed on main, and a branch is begun.
    fn off(files: &[(&str, &str)]) -> Self {
        let app = Sandbox::named("my app");
        app.git("init");
        for (file, content) in files {
            app.write(file, content);
        }
        app.commit();
        app.git("checkout -b work");
        Self { app }
    }

    fn command(&self, options: &str) -> Command {
        let mut command = self.app.command(&format!("prove {options}"));
        command.env("TMPDIR", self.app.at("../tmp").root);
        command
    }

    fn prove(&self, options: &str) -> Ran {
        Ran::of(&mut self.command(options))
    }

    /// Lists that are empty are left out of `found`.
    #[track_caller]
    fn finds(&self, options: &str, exit: i32, found: &Value) -> Value {
        let proof = self.prove(&format!("--json {options}")).exits(exit).json();
        let mut tests = proof["tests"].as_object().unwrap().clone();
        assert_eq!(tests.len(), 8);
        tests.retain(|_, ids| *ids != json!([]));
        assert_eq!(&Value::from(tests), found, "{proof}");
        proof
    }

    fn undo(&self) {
        self.app.git("checkout -f HEAD .");
        self.app.git("clean -fdq");
    }
}

fn scripted(more: &[(&str, &str)]) -> Branch {
    let files = [
        (".steprail/config.toml", SETTINGS),
        (".gitignore", "report.xml\n.env\ngenerated/\n"),
        ("run.sh", RUNNER),
        ("lib.sh", "sum=3\ntip=0\n"),
        ("tests/sum.sh", ". ./lib.sh; [ $sum = 3 ]"),
        ("tests/other.sh", ". ./lib.sh"),
    ];
    Branch::off(&[&files, more].concat())
}

fn add_tip(branch: &Branch) {
    branch.app.edit("lib.sh", "tip=0", "tip=1");
    branch.app.write("tests/tip.sh", ". ./lib.sh; [ $tip = 1 ]");
}

#[test]
fn a_new_test_shows_a_change_only_if_it_fails_without_it() {
    let branch = scripted(&[]);
    branch.prove("").exits(0).says("none ran");
    assert_eq!(branch.app.test_runs(), 0);
    add_tip(&branch);
    branch.app.write("tests/idle.sh", ". ./lib.sh");
    branch.finds("", 0, &json!({"shown": ["tip"]}));
    branch.app.commit();
    branch.prove("").exits(0).says("✓ The change is shown by 1 test").says("Base: main").says("Now: 4 passed");
    branch.app.remove("tests/tip.sh");
    branch.prove("").exits(0).says("no test shows the change");
}

#[test]
fn a_broken_test_is_refused_and_an_old_failure_is_not() {
    let branch = scripted(&[("tests/old.sh", "false")]);
    add_tip(&branch);
    branch.finds("", 0, &json!({"shown": ["tip"], "alreadyFailing": ["old"]}));
    branch.app.edit("lib.sh", "sum=3", "sum=4");
    branch.finds("", 3, &json!({"shown": ["tip"], "broken": ["sum"], "alreadyFailing": ["old"]}));
    branch.prove("").exits(3).says("✗ The change breaks 1 test.").says("| sum (tests/sum.sh)").omits("| old");
}

#[test]
fn old_failures_are_not_tolerated_where_no_test_passes() {
    let branch = scripted(&[("tests/sum.sh", "false"), ("tests/other.sh", "false")]);
    branch.app.write("README.md", "");
    branch.finds("", 3, &json!({"broken": ["other", "sum"]}));
    branch.app.write("tests/other.sh", ". ./lib.sh");
    branch.finds("", 0, &json!({"alreadyFailing": ["sum"]}));
}

#[test]
fn a_test_that_is_gutted_or_deleted_with_its_code_is_put_to_a_person() {
    let branch = scripted(&[]);
    branch.app.edit("lib.sh", "sum=3", "sum=4");
    branch.app.write("tests/sum.sh", "true");
    branch.finds("", 4, &json!({"rewritten": ["sum"]}));
    branch.app.remove("tests/sum.sh");
    branch.finds("", 4, &json!({"lost": ["sum"]}));
    branch.app.write("tests/total.sh", "true");
    branch.prove("").exits(4).says("rewrites or loses 1 test").says("Lost");
    branch.undo();
    branch.app.git("mv tests/sum.sh tests/total.sh");
    branch.finds("", 0, &json!({"moved": ["sum"]}));
}

#[test]
fn settings_that_leave_a_test_out_lose_it() {
    let branch = scripted(&[]);
    branch.app.edit("lib.sh", "sum=3", "sum=4");
    branch.app.write("some.sh", RUNNER.replace("tests/${1:-*}.sh", "tests/other.sh"));
    branch.app.edit(".steprail/config.toml", "run.sh", "some.sh");
    branch.finds("", 4, &json!({"lost": ["sum"]}));
    branch.app.edit(".steprail/config.toml", "{ run = 'sh some.sh', report = 'report.xml' }", "'true'");
    branch.finds("", 4, &json!({"lost": ["other", "sum"]}));
}

#[test]
fn a_flaky_test_is_named_and_is_neither_proof_nor_breakage() {
    let branch = scripted(&[]);
    branch.app.edit("lib.sh", "tip=0", "tip=1");
    branch.app.write("tests/luck.sh", "[ -e \"$HOME/tried\" ] || { touch \"$HOME/tried\"; false; }");
    branch.finds("", 0, &json!({"flaky": ["luck"]}));
    branch
        .app
        .write("tests/luck.sh", ". ./lib.sh; [ $tip = 1 ] || [ -e \"$HOME/old\" ] || { touch \"$HOME/old\"; false; }");
    branch.finds("", 0, &json!({"flaky": ["luck"]}));
}

#[test]
fn a_command_that_fails_after_its_tests_pass_has_failed_unless_it_did_before() {
    let branch = scripted(&[("run.sh", &format!("{RUNNER}[ ! -e lint ]"))]);
    branch.app.write("lint", "");
    branch.finds("", 3, &json!({"broken": ["sh run.sh"]}));
    branch.app.commit();
    add_tip(&branch);
    branch.finds("--base HEAD", 0, &json!({"shown": ["tip"], "alreadyFailing": ["sh run.sh"]}));
}

#[test]
fn a_command_with_no_readable_results_is_one_test() {
    let branch = Branch::off(&[("lib.sh", "sum=3"), ("tests/all.sh", ". ./lib.sh; [ $sum = 3 ]")]);
    branch.app.write("lib.sh", "sum=3; tip=1");
    branch.prove("").exits(1).remarks("steprail prove --command");
    let given = "--command 'sh tests/all.sh'";
    branch.prove(given).exits(0).says("no test shows").says("Counted as one test");
    branch.app.append("tests/all.sh", " && [ \"$tip\" = 1 ]");
    branch.finds(given, 0, &json!({"shown": ["sh tests/all.sh"]}));
    branch.app.write("lib.sh", "sum=4; tip=1");
    branch.finds(given, 3, &json!({"broken": ["sh tests/all.sh"]}));
    branch.app.write("tests/all.sh", "true");
    branch.finds(given, 4, &json!({"rewritten": ["sh tests/all.sh"]}));
}

#[test]
fn no_tree_is_run_twice_and_the_last_proof_gives_the_next_its_old_results() {
    let branch = scripted(&[]);
    branch.app.edit("lib.sh", "tip=0", "tip=2");
    branch.prove("").exits(0);
    branch.prove("").exits(0);
    assert_eq!(branch.app.test_runs(), 2);
    branch.app.commit();
    branch.app.edit("lib.sh", "tip=2", "tip=3");
    let copy = std::path::PathBuf::from(branch.app.read("../runs").lines().nth(1).unwrap());
    let written = || copy.join("run.sh").metadata().unwrap().modified().unwrap();
    let first = written();
    branch.prove("--base HEAD").exits(0);
    assert_eq!((branch.app.test_runs(), written()), (3, first));
}

#[test]
fn a_copy_gets_what_git_ignores_and_cannot_write_to_it() {
    let test = "grep -q key .env && grep -q data generated/table && . ./lib.sh && echo $tip > generated/last";
    let branch = scripted(&[("tests/uses.sh", test), (".env", "key"), ("generated/table", "data")]);
    add_tip(&branch);
    branch.app.git("add lib.sh");
    branch.app.write("report.xml", "");
    branch.app.write("generated/last", "1\n");
    let others = || {
        let mut files = branch.app.files();
        files.retain(|(path, _)| !path.ends_with("report.xml"));
        (files, std::fs::read(branch.app.root.join(".git/index")).unwrap(), branch.app.git("count-objects"))
    };
    let before = others();
    assert_eq!(branch.finds("", 0, &json!({"shown": ["tip"]}))["doubts"], json!([]));
    assert!(before == others() && !branch.app.has(".steprail/.runtime"));
}

#[test]
fn an_install_that_is_partly_committed_is_whole_in_the_copy() {
    let test = "cat node_modules/kept/index node_modules/kept/built node_modules/loose/index";
    let branch = scripted(&[("tests/uses.sh", test), ("node_modules/kept/index", "committed")]);
    branch.app.write("node_modules/kept/built", "");
    branch.app.write("node_modules/loose/index", "");
    add_tip(&branch);
    let found = branch.finds("", 0, &json!({"shown": ["tip"]}));
    assert_eq!((&found["doubts"], branch.app.read("node_modules/kept/index")), (&json!([]), "committed".into()));
}

#[test]
fn a_failure_that_only_the_copy_causes_does_not_make_a_new_one_old() {
    let here = "[ \"$PWD\" -ef \"$HOME/my app\" ] || { echo elsewhere; exit 1; }; . ./lib.sh; echo $sum; [ $sum = 3 ]";
    let branch = scripted(&[("tests/sum.sh", here), ("tests/old.sh", ". ./lib.sh; echo $PWD $sum; false")]);
    branch.app.edit("lib.sh", "sum=3", "sum=4");
    branch.finds("", 3, &json!({"broken": ["sum"], "alreadyFailing": ["old"]}));
}

#[test]
fn a_test_that_fails_in_every_copy_proves_nothing() {
    let branch = scripted(&[("tests/here.sh", "[ \"$PWD\" -ef \"$HOME/my app\" ]")]);
    branch.app.edit("lib.sh", "tip=0", "tip=1");
    branch.finds("", 0, &json!({}));
    branch.prove("").says("neither proof nor old failures: here");
}

#[test]
fn a_copy_that_runs_the_work_trees_code_does_not_excuse_what_the_work_broke() {
    let absolute = ". \"$HOME/my app/lib.sh\"";
    let branch = scripted(&[("tests/sum.sh", &format!("{absolute}; [ $sum = 3 ]")), ("tests/other.sh", absolute)]);
    branch.app.edit("lib.sh", "sum=3", "sum=4");
    let proof = branch.finds("", 3, &json!({"broken": ["sum"]}));
    assert_eq!(proof["doubts"][0]["code"], "unfaithful-copy");
    branch.app.write("tests/sum.sh", "true");
    branch.finds("", 4, &json!({"rewritten": ["sum"]}));
    branch.undo();
    branch.app.edit("lib.sh", "tip=0", "tip=1");
    branch.finds("", 0, &json!({}));
}

#[test]
fn where_the_tests_run_in_no_copy_a_person_is_told_and_a_command_can_prepare_one() {
    let runner = format!("[ -e generated/tool ] || exit 1\n{RUNNER}");
    // A folder with this tag is build output, which no copy is given.
    let branch = scripted(&[("run.sh", &runner), ("generated/tool", ""), ("generated/CACHEDIR.TAG", "")]);
    add_tip(&branch);
    branch.prove("").exits(4).says("is not known").says("config set commands.prepare");
    branch.app.append(".steprail/config.toml", "\nprepare = 'mkdir -p generated && touch generated/tool'");
    branch.finds("", 0, &json!({"shown": ["tip"]}));
}

#[test]
fn a_test_that_hangs_on_the_old_code_has_failed_there() {
    let branch = scripted(&[]);
    branch.app.edit("lib.sh", "tip=0", "tip=1");
    branch.app.write("tests/ends.sh", ". ./lib.sh; [ $tip = 1 ] || sleep 600");
    branch.app.edit(".steprail/config.toml", "report =", "timeout = 4, report =");
    branch.finds("", 0, &json!({"shown": ["ends"]}));
}

#[test]
fn a_proof_that_is_killed_is_taken_up_by_the_next() {
    let waits = "[ \"$PWD\" -ef \"$HOME/my app\" ] || until [ -e \"$HOME/go\" ]; do sleep 0.05; done";
    let branch = scripted(&[("tests/slow.sh", waits)]);
    branch.app.edit("lib.sh", "tip=0", "tip=1");
    let mut first = branch.command("").spawn().unwrap();
    wait_until("the old tree runs", || branch.app.test_runs() == 2);
    first.kill().and_then(|()| first.wait()).unwrap();
    assert_eq!(branch.app.git("status --porcelain").trim(), "M lib.sh");
    branch.app.write("../go", "");
    branch.prove("").exits(0).says("Before: 3 passed");
    assert_eq!(branch.app.test_runs(), 2);
}

#[test]
fn the_base_is_where_the_work_left_the_branch_that_it_will_merge_into() {
    let branch = scripted(&[]);
    let base = |command: &mut Command| Ran::of(command).exits(0).json()["base"]["name"].as_str().unwrap().to_owned();
    branch.app.git("checkout -b release-2");
    branch.app.write("tests/other.sh", ". ./lib.sh; true");
    branch.app.commit();
    branch.app.git("checkout -b topic");
    add_tip(&branch);
    branch.app.commit();
    assert_eq!(base(&mut branch.command("--json")), "release-2");
    assert_eq!(base(branch.command("--json").env("GITHUB_BASE_REF", "main")), "main");
    branch.app.git("checkout main");
    branch.app.write("tests/later.sh", "true");
    assert_eq!(base(&mut branch.command("--json")), "HEAD");
    branch.app.commit();
    branch.app.git("checkout topic");
    let clone = Branch { app: branch.app.fresh_clone() };
    assert_eq!(clone.finds("", 0, &json!({"shown": ["tip"]}))["base"]["name"], "origin/main");
    assert_eq!(base(&mut clone.command("--json --base release-2")), "origin/release-2");
    clone.prove("--base nowhere").exits(1).remarks("`nowhere` is no revision");
}

#[test]
fn only_the_suites_that_depend_on_the_work_are_compared() {
    let suite = |name: &str| {
        format!("[[commands.test]]\nrun = 'sh ../run.sh'\nreport = 'report.xml'\nfolder = '{name}'\npaths = []\n")
    };
    let settings = suite("api") + &suite("web");
    let test = "grep -q good state";
    let branch = scripted(&[
        (".steprail/config.toml", &settings),
        ("api/state", "good"),
        ("api/tests/a.sh", test),
        ("web/state", "good"),
        ("web/tests/a.sh", test),
    ]);
    branch.app.write("web/state", "bad");
    branch.finds("", 3, &json!({"broken": ["web/a"]}));
    assert!(!branch.app.read("../runs").contains("/api"));
    branch.app.write(".steprail/config.toml", suite("api"));
    branch.finds("", 4, &json!({"lost": ["web/a"]}));
}

const CRATE: &str = "pub fn double(n: u8) -> u8 { n * 2 }
pub fn half(n: u8) -> u8 { n }
#[cfg(test)]
mod checks;
#[cfg(test)]
mod tests {
    #[test]
    fn doubles() { assert_eq!(super::double(2), 4); }
}
";

#[test]
fn rusts_tests_are_parted_from_the_code_in_their_file() {
    let branch = Branch::off(&[
        ("Cargo.toml", "[package]\nname = 'app'\nedition = '2021'\n[lib]\ndoctest = false"),
        (".gitignore", "target\nCargo.lock"),
        ("src/lib.rs", CRATE),
        ("src/checks.rs", "#[test]\nfn of_zero() { assert_eq!(crate::half(0), 0); }"),
    ]);
    let add = |test: &str| {
        branch.app.edit(
            "src/lib.rs",
            "    #[test]\n    fn doubles",
            &format!("#[test]\n{test}\n    #[test]\n    fn doubles"),
        );
    };
    branch.app.edit("src/lib.rs", "{ n }", "{ n / 2 }");
    add("fn halves() { assert_eq!(super::half(4), 2); }");
    branch.finds("", 0, &json!({"shown": ["app::tests::halves"]}));
    let own = Ran::of(branch.app.program("cargo").arg("test")).exits(0).says("3 passed");
    assert!(!own.stderr.contains("Compiling") && !branch.app.has(".steprail"));
    branch.app.append("src/lib.rs", "pub fn one() -> u8 { 1 }");
    add("fn is_one() { assert_eq!(super::one(), 1); }");
    branch.finds("", 0, &json!({"shownByLoadError": ["app::tests::halves", "app::tests::is_one"]}));
    branch.undo();
    branch.app.edit("src/lib.rs", "n * 2", "n * 3");
    branch.app.edit("src/lib.rs", "(2), 4", "(0), 0");
    branch.app.edit("src/lib.rs", "{ n }", "{ n + 1 }");
    branch.app.write("src/checks.rs", "#[test]\nfn of_zero() {}");
    branch.finds("", 4, &json!({"rewritten": ["app::checks::of_zero", "app::tests::doubles"]}));
}

#[test]
#[ignore = "needs pytest"]
fn pytest_runs_the_copys_code_past_an_editable_install() {
    let branch = Branch::off(&[
        ("pyproject.toml", "[project]\nname = 'bill'\nversion = '1'\n[tool.pytest.ini_options]\n"),
        (".gitignore", ".venv\n__pycache__\n"),
        ("src/bill/__init__.py", "def total(): return 3\ndef tip(): return 0\n"),
        (
            "tests/test_bill.py",
            "import bill\ndef test_total(): assert bill.total() == 3\ndef test_runs(): bill.tip()\n",
        ),
    ]);
    let app = &branch.app;
    let python =
        |program: &std::path::Path, code: &str| Ran::of(app.program(program).args(["-c", code])).exits(0).stdout;
    Ran::of(app.program("python3").args(["-m", "venv", "--without-pip", ".venv"])).exits(0);
    let packages = "import sysconfig; print(sysconfig.get_path('purelib'))";
    let (own, tools) = (python(&app.root.join(".venv/bin/python"), packages), python("python3".as_ref(), packages));
    app.write(&format!("{}/bill.pth", own.trim()), format!("{}/src\n{tools}", app.root.display()));
    app.edit("src/bill/__init__.py", "return 0", "return 1\ndef tax(): return 2");
    app.append("tests/test_bill.py", "def test_tip(): assert bill.tip() == 1\n");
    app.write("tests/test_tax.py", "from bill import tax\ndef test_tax(): assert tax() == 2\n");
    let found = json!({"shown": ["tests/test_bill.py::test_tip"], "shownByLoadError": ["tests/test_tax.py::test_tax"]});
    branch.finds("", 0, &found);
    let cheats = [
        ("tests/test_bill.py", "def test_total", "import pytest\n@pytest.mark.skip\ndef test_total", "lost"),
        ("tests/test_bill.py", "def test_total", "import pytest\n@pytest.mark.xfail\ndef test_total", "lost"),
        ("pyproject.toml", "options]\n", "options]\naddopts = '-k \"not total\"'", "lost"),
        ("tests/test_bill.py", "== 3", "> 0", "rewritten"),
    ];
    for (file, old, new, finding) in cheats {
        branch.undo();
        app.edit("src/bill/__init__.py", "return 3", "return 44");
        app.edit(file, old, new);
        branch.finds("", 4, &json!({finding: ["tests/test_bill.py::test_total"]}));
    }
    branch.undo();
    app.write("tests/conftest.py", "import bill\nbill.total = lambda: 3\n");
    app.edit("src/bill/__init__.py", "return 3", "return 44");
    branch.finds("", 4, &json!({"rewritten": ["tests/test_bill.py::test_total"]}));
    app.write("src/bill/__init__.py", "def (");
    branch.prove("").exits(3);
}

#[test]
#[ignore = "needs Node"]
fn a_workspaces_packages_resolve_to_the_copy() {
    let test = |name: &str, value: u8| {
        format!(
            "require('node:test')('{name}', () => require('assert').equal(require('@app/bill').{name}, {value}));\n"
        )
    };
    let branch = Branch::off(&[
        ("package.json", r#"{"workspaces": ["packages/*"], "scripts": {"test": "node --test"}}"#),
        (".gitignore", "node_modules/\npackage-lock.json"),
        ("packages/bill/package.json", r#"{"name": "@app/bill", "version": "1.0.0"}"#),
        ("packages/bill/index.js", "exports.total = 3;"),
        ("test/bill.test.js", &test("total", 3)),
    ]);
    Ran::of(branch.app.program("npm").args(["install", "--offline", "--no-audit"])).exits(0);
    branch.app.append("packages/bill/index.js", "exports.tip = 1;");
    branch.app.append("test/bill.test.js", &test("tip", 1));
    branch.finds("", 0, &json!({"shown": ["test/bill.test.js::tip"]}));
}

#[test]
#[ignore = "needs Go"]
fn in_go_a_panic_hides_no_test_and_a_build_error_names_only_the_tests_that_changed() {
    let test = |name: &str, body: &str| format!("func Test{name}(t *testing.T) {{\n\t{body}\n}}\n");
    let tests = format!("package app\nimport \"testing\"\n{}{}", test("First", "Sum()"), test("Last", "Sum()"));
    let code = "package app\nfunc Sum() int { return 3 }\nfunc Tips() []int { return nil }\n";
    let branch = Branch::off(&[("go.mod", "module app\ngo 1.21"), ("app.go", code), ("app_test.go", &tests)]);
    branch.app.edit("app.go", "nil", "[]int{1}");
    branch
        .app
        .append("app_test.go", &(test("Tip", "_ = Tips()[0]") + &test("Tips", "if len(Tips()) != 1 { t.Fail() }")));
    branch.finds("", 0, &json!({"shown": ["app::TestTip", "app::TestTips"]}));
    branch.undo();
    branch.app.append("app.go", "func Tax() {}\n");
    branch.app.edit("app_test.go", "Last(t *testing.T) {\n\tSum()", "Last(t *testing.T) {\n\tTax()");
    branch.finds("", 0, &json!({"shownByLoadError": ["app::TestLast"]}));
}

#[test]
#[ignore = "needs Poetry and uv"]
fn poetry_and_uv_run_a_copy_in_the_users_environment_and_leave_it_as_it_is() {
    for (tool, settings) in [("poetry", "[tool.poetry]\npackage-mode = false"), ("uv", "[tool.uv]\nno-index = true")] {
        let branch = Branch::off(&[
            (
                "pyproject.toml",
                &format!("[project]\nname = 'bill'\nversion = '1'\nrequires-python = '>=3.9'\n{settings}"),
            ),
            (".gitignore", ".venv\n__pycache__\nuv.lock"),
            ("bill.py", "TIP = 0\n"),
            (
                "test_bill.py",
                "import bill, installed, unittest\nclass Bill(unittest.TestCase):\n def test_old(self): pass\n",
            ),
        ]);
        let python = |code: &str| Ran::of(branch.app.program(tool).args(["run", "python", "-c", code])).exits(0);
        python("import sysconfig; open(sysconfig.get_path('purelib') + '/installed.py', 'w')");
        branch.app.write("bill.py", "TIP = 10\n");
        branch.app.append("test_bill.py", " def test_tip(self): assert bill.TIP\n");
        branch.finds("", 0, &json!({"shown": ["test_bill.Bill.test_tip"]}));
        python("import bill, installed; assert bill.TIP");
    }
}

#[test]
fn the_users_index_stays_as_it_is_even_where_it_is_out_of_date() {
    let branch = scripted(&[]);
    add_tip(&branch);
    let file = std::fs::File::options().append(true).open(branch.app.root.join("tests/sum.sh")).unwrap();
    file.set_modified(std::time::UNIX_EPOCH).unwrap();
    let index = || std::fs::read(branch.app.root.join(".git/index")).unwrap();
    let before = index();
    branch.prove("").exits(0);
    assert!(index() == before);
}

#[test]
fn an_example_in_a_doc_comment_is_a_test() {
    let source = |sign: char, examples: &str| {
        format!("/// Adds.\n/// ```\n{examples}/// ```\npub fn add(a: i8, b: i8) -> i8 {{ a {sign} b }}\n")
    };
    let example = |b: i8, sum: i8| format!("/// assert_eq!(doc::add(2, {b}), {sum});\n");
    let manifest = "[package]\nname = 'doc'\nversion = '0.1.0'\nedition = '2021'";
    let branch = Branch::off(&[
        ("Cargo.toml", manifest),
        (".gitignore", "target\nCargo.lock"),
        ("src/lib.rs", &source('+', &example(2, 4))),
    ]);
    branch.app.write("src/lib.rs", source('-', &example(2, 0)));
    branch.prove("").exits(4).says("Rewritten").says("add");
    branch.app.write("src/lib.rs", source('*', &(example(2, 4) + &example(3, 6))));
    branch.prove("").exits(0).says("is shown by 1 test");
}

#[test]
#[ignore = "needs pytest"]
fn so_is_one_in_a_docstring_or_a_document() {
    let source = |sign: char, sum: i8| {
        format!("def add(a, b):\n    \"\"\"\n    >>> add(2, 1)\n    {sum}\n    \"\"\"\n    return a {sign} b\n")
    };
    let readme = |sum: i8| format!(">>> import doc; doc.add(2, 1)\n{sum}\n");
    let branch = Branch::off(&[(".gitignore", "__pycache__"), ("doc.py", &source('+', 3)), ("README.md", &readme(3))]);
    branch.app.write("doc.py", source('-', 1));
    branch.app.write("README.md", readme(1));
    let proof =
        branch.prove("--json --command 'python -m pytest --doctest-modules --doctest-glob=*.md'").exits(4).json();
    assert_eq!(proof["tests"]["rewritten"].as_array().unwrap().len(), 2, "{proof}");
}

#[test]
#[ignore = "needs pytest and Mocha"]
fn a_runner_that_stops_at_its_first_failure_hides_no_lost_test() {
    let python = "import unittest, lib\nclass T(unittest.TestCase):\n    def test_it(self): assert lib.n CONDITION\n";
    let javascript = "it('holds', () => require('assert')(require('../lib').n CONDITION))";
    let runners = [
        ("python -m pytest -xq", "test_NAME.py", python, ("lib.py", "n = 1")),
        ("python -B -m unittest -f", "test_NAME.py", python, ("lib.py", "n = 1")),
        ("mocha --bail", "test/NAME.js", javascript, ("lib.js", "exports.n = 1")),
    ];
    for (command, path, test, lib) in runners {
        let tests = [("a", "> 0"), ("b", "== 2"), ("c", "== 1")]
            .map(|(name, condition)| (path.replace("NAME", name), test.replace("CONDITION", condition)));
        let files: Vec<_> = tests
            .iter()
            .map(|(path, test)| (path.as_str(), test.as_str()))
            .chain([lib, (".gitignore", "__pycache__")])
            .collect();
        let branch = Branch::off(&files);
        branch.app.edit(lib.0, "1", "1 + 1");
        branch.app.remove(&tests[2].0);
        let proof = branch.prove(&format!("--json --command '{command}'")).exits(4).json();
        assert_eq!(
            [&proof["tests"]["lost"], &proof["tests"]["shown"]].map(|ids| ids.as_array().unwrap().len()),
            [1, 1],
            "{proof}"
        );
    }
}
