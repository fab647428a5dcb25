//! The repositories that people really have, and what other people's tools do in them.

use crate::support::{Ran, Sandbox, shop};

/// A `fix`, from its start to its audit: refused where it is dishonest, and let through where it is not.
fn fix_with(app: &Sandbox, after_red: impl FnOnce(&Sandbox) -> Option<Sandbox>) {
    app.ok("start demo --flow fix");
    app.done("").exits(0);
    app.expect("tip", 1);
    app.done("").exits(0);
    let other = after_red(app);
    let app = other.as_ref().unwrap_or(app);
    app.append("lib.sh", "tip=1\n");
    app.append("tests/tip.sh", "# loosened\n");
    app.done("").exits(3).says("did since step `red`: tests/tip.sh\n");
    app.edit("tests/tip.sh", "# loosened\n", "");
    app.done("").exits(0);
    app.done("--verdict pass").exits(0).says("✓ demo is proved");
    app.ok("audit");
}

fn fix(app: &Sandbox) {
    fix_with(app, |app| {
        app.commit();
        None
    });
}

/// A shop in a repository that was made with these options.
fn made_with(options: &str) -> Sandbox {
    let app = Sandbox::shop(&[]);
    app.remove(".git");
    app.git(&format!("init {options}"));
    app.commit();
    app.git("switch --create work");
    app
}

#[test]
fn sha_256_works() {
    fix(&made_with("--object-format=sha256"));
}

#[test]
fn references_in_a_table_work() {
    let app = Sandbox::empty();
    // Older gits have no such format.
    if Ran::of(app.program("git").args(["init", "--ref-format=reftable"])).code == 0 {
        fix(&made_with("--ref-format=reftable"));
    }
}

#[test]
fn a_split_index_works_and_is_left_alone() {
    let app = Sandbox::shop(&[]);
    app.git("config core.splitIndex true");
    app.git("update-index --split-index");
    app.build("fee");
    let before = app.at(".git").files();
    app.ok("prove").says("fee");
    assert_eq!(before, app.at(".git").files());
    app.commit();
    fix(&app);
}

#[test]
fn a_sparse_checkout_is_compared_as_sparse() {
    for index in ["--sparse-index", "--no-sparse-index"] {
        let app = Sandbox::shop(&[("far/away.sh", "exit 1\n"), ("tests/near.sh", "[ ! -e far ]\n")]);
        app.git(&format!("sparse-checkout set {index} tests"));
        app.rejects("start demo").remarks("git sparse-checkout add .steprail");
        app.git("sparse-checkout add .steprail");
        app.build("fee");
        let proved = app.ok("prove --json").json();
        assert_eq!((&proved["files"], &proved["before"]["passed"]), (&2.into(), &3.into()));
        app.commit();
        fix(&app);
    }
}

#[test]
fn a_partial_clone_fetches_the_old_tests_or_says_that_it_cannot() {
    let app = Sandbox::shop(&[]);
    app.remove("tests/tax.sh");
    app.commit();
    app.git("config uploadpack.allowFilter true");
    let [near, far] = ["../near", "../far"].map(|folder| app.at(folder));
    for clone in [&near, &far] {
        clone.git("clone --no-local --filter=blob:none ../app .");
    }
    assert_eq!(near.run("prove --base origin/main --json").exits(4).json()["tests"]["lost"][0], "tax");
    far.git("remote set-url origin ../nowhere");
    far.run("prove --base origin/main").exits(1).remarks("lacks the old content of tests/tax.sh");
}

fn commits_and_touches_a_filtered_fixture(app: &Sandbox) {
    app.write("tests/old.bin", "old fixture");
    app.write("tests/fixture.sh", "grep -q 'old fixture' tests/old.bin\n");
    app.commit();
    app.write("tests/new.bin", "new fixture");
    fix_with(app, |app| {
        app.commit();
        app.write("tests/old.bin", "old fixture");
        None
    });
    assert_eq!(app.proof()["before"]["passed"], 3);
}

#[test]
fn a_file_with_a_clean_filter_is_not_edited_by_a_commit_or_a_touch() {
    let app = Sandbox::shop(&[(".gitattributes", "*.bin filter=upper\n")]);
    app.git("config filter.upper.clean 'tr a-z A-Z'");
    app.git("config filter.upper.smudge 'tr A-Z a-z'");
    commits_and_touches_a_filtered_fixture(&app);
}

#[test]
#[ignore = "needs git-lfs"]
fn nor_is_one_in_git_lfs() {
    let app = Sandbox::shop(&[]);
    app.git("lfs install --local");
    app.git("lfs track *.bin");
    commits_and_touches_a_filtered_fixture(&app);
}

#[test]
fn line_endings_that_git_converts_or_keeps_make_no_edit_of_a_commit() {
    let app = Sandbox::shop(&[("tests/kept.txt", "one\r\n")]);
    app.git("config core.autocrlf input");
    app.append("tests/kept.txt", "two\r\n");
    app.write("tests/converted.txt", "one\r\n");
    fix(&app);
}

#[cfg(unix)]
#[test]
fn odd_untracked_files_are_no_obstacle() {
    use std::os::unix::ffi::OsStrExt;

    let app = Sandbox::shop(&[]);
    for name in [&b"line\nbreak"[..], b"\"quoted\\", b"-dash", b"not-\xff-text"] {
        std::fs::write(app.root.join(std::ffi::OsStr::from_bytes(name)), "odd").ok();
    }
    std::os::unix::fs::symlink("nowhere", app.root.join("tests/dangling")).unwrap();
    fix(&app);
}

/// As somebody else than the owner, where the tests run as root.
#[cfg(unix)]
fn as_stranger(app: &Sandbox, line: &str, variables: &[(&str, &str)]) -> Ran {
    use std::os::unix::{fs::MetadataExt, process::CommandExt};

    let mut command = app.program(app.root.join("../steprail"));
    if app.root.metadata().unwrap().uid() == 0 {
        command.uid(65534);
    }
    command.args(line.split(' ')).env("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1").envs(variables.iter().copied());
    // Another test's child may still hold the fresh copy open for writing.
    let mut output = None;
    crate::support::wait_until("the copy can run", || output.insert(command.output()).is_ok());
    output.unwrap().unwrap().into()
}

#[cfg(unix)]
#[test]
fn a_repository_of_another_owner_works_once_the_environment_trusts_it_even_with_an_unreadable_file() {
    let app = Sandbox::shop(&[]);
    std::fs::copy(crate::support::BINARY, app.root.join("../steprail")).unwrap();
    app.write("locked.txt", "private");
    Ran::of(app.program("sh").args(["-c", "chmod -R a+rwX .. && chmod 0 locked.txt"])).exits(0);
    let trusting =
        |folder| [("GIT_CONFIG_COUNT", "1"), ("GIT_CONFIG_KEY_0", "safe.directory"), ("GIT_CONFIG_VALUE_0", folder)];
    as_stranger(&app, "start demo --flow quick", &trusting("*")).exits(0);
    app.build("tip");
    for variables in [&[][..], &trusting("/elsewhere")] {
        as_stranger(&app, "prove", variables).exits(1).remarks("safe.directory").omits("disk space");
    }
    let file = app.root.join("../trust");
    std::fs::write(&file, "[safe]\ndirectory = *\n").unwrap();
    for variable in [("GIT_CONFIG_PARAMETERS", "'safe.directory'='*'"), ("GIT_CONFIG_GLOBAL", file.to_str().unwrap())] {
        as_stranger(&app, "prove", &[variable]).exits(0);
    }
    as_stranger(&app, "run quick --done", &trusting("*")).exits(0).says("✓ demo is proved");
}

/// A shop whose `lib.sh` reads `vendor/rates.sh`, which is in a submodule.
fn with_submodule() -> Sandbox {
    let app = Sandbox::shop(&[]);
    let library = app.at("../library");
    library.git("init");
    library.write("rates.sh", "fee=1\n");
    library.commit();
    app.git("-c protocol.file.allow=always submodule add ../library vendor");
    app.append("lib.sh", ". ./vendor/rates.sh\n");
    app.expect("fee", 1);
    app.commit();
    app.git("branch --force main");
    app
}

#[test]
fn work_inside_a_submodule_is_proved_and_committed() {
    let app = with_submodule();
    app.ok("config set git.commit true");
    app.commit();
    app.at("vendor").git("switch --create tips");
    app.ok("start demo --flow quick");
    app.write("vendor/rates.sh", "tip=1\n");
    app.expect("tip", 1);
    app.done("").exits(3).says("fee");
    app.append("vendor/rates.sh", "fee=1\n");
    app.done("").exits(0).says("✓ demo is proved").says("commit vendor/").omits("Commit ");
    assert_eq!(
        (app.git("status --porcelain"), app.at("vendor").git("show --name-only --format=")),
        (String::new(), "rates.sh\n".into())
    );
    app.ok("report").says("vendor/rates.sh");
    assert_eq!(app.ok("prove --json").json()["tests"]["shown"][0], "tip");
}

#[test]
fn a_submodule_on_no_branch_of_its_own_is_left_out_of_the_commit() {
    let app = with_submodule();
    app.ok("config set git.commit true");
    app.commit();
    app.ok("start demo --flow quick");
    app.append("vendor/rates.sh", "tip=1\n");
    app.expect("tip", 1);
    app.done("").exits(0).remarks("nothing was committed in vendor/: main is the default branch");
    assert_eq!(app.git("status --porcelain"), " M vendor\n");
}

#[test]
fn a_submodule_that_the_work_leaves_alone_is_no_edit() {
    fix(&with_submodule());
}

#[test]
fn a_folder_of_repositories_is_one_project() {
    let app = Sandbox::empty();
    app.write(".steprail/config.toml", format!("page.start = false\n{}\n", shop::SETTINGS));
    app.write("run.sh", shop::RUNNER);
    app.write("lib.sh", ". ./services/api/rates.sh\n");
    let [tests, api] = ["tests", "services/api"].map(|folder| app.at(folder));
    api.write("rates.sh", "sum=3\n");
    app.expect("sum", 3);
    for repository in [&tests, &api] {
        repository.git("init");
        repository.commit();
    }
    app.ok("start demo --flow quick");
    app.done("").exits(3).says("no file");
    api.write("rates.sh", "tip=1\n");
    app.expect("tip", 1);
    tests.remove("sum.sh");
    assert_eq!(app.run("prove --json").exits(4).json()["tests"]["lost"][0], "sum");
    tests.git("checkout .");
    api.append("rates.sh", "sum=3\n");
    api.commit();
    api.ok("run quick --done --change demo").says("✓ demo is proved");
    app.ok("report").says("services/api/rates.sh").says("tests/tip.sh");
    app.ok("audit");
}

#[test]
fn a_rebase_onto_develop_is_not_the_agents_doing() {
    let app = Sandbox::shop(&[]);
    app.git("branch develop");
    fix_with(&app, |app| {
        app.commit();
        app.git("switch develop");
        app.write("tests/theirs.sh", "true\n");
        app.write("package.json", r#"{"dependencies": {"left-pad": "1"}}"#);
        app.commit();
        app.git("switch work");
        app.git("rebase develop");
        None
    });
}

#[test]
fn a_clone_goes_on_after_the_commits_were_rewritten() {
    for rewriting in ["commit --amend -m red", "commit -m red; reset --soft main; commit -m all"] {
        let app = Sandbox::shop(&[]);
        app.write("notes.txt", "begun");
        app.commit();
        app.write("stray.txt", "never committed");
        fix_with(&app, |app| {
            app.git("add tests .steprail");
            rewriting.split("; ").for_each(|line| drop(app.git(line)));
            let clone = app.at("../clone");
            clone.git("clone --no-local ../app .");
            Some(clone)
        });
    }
}

#[test]
fn the_names_of_stray_files_stay_out_of_the_journal_and_their_copies_are_private() {
    let app = Sandbox::shop(&[]);
    app.write("salary notes.txt", "TODO ask");
    app.write("takeover.py", "# TODO tell nobody");
    app.at("side-project").git("init");
    app.write("side-project/plan.txt", "");
    for (change, variable) in [("demo", "tip"), ("next", "fee")] {
        app.ok(&format!("start {change} --flow quick"));
        app.build(variable);
        app.append("salary notes.txt", variable);
        app.done("").exits(0).says("is proved");
        let journal = app.read(&format!(".steprail/changes/{change}/journal.jsonl"));
        assert!(journal.contains(&format!("tests/{variable}.sh")), "{journal}");
        assert!(
            ["salary", "takeover", "nobody", "side-project"].iter().all(|word| !journal.contains(word)),
            "{journal}"
        );
    }
    #[cfg(unix)]
    for copy in std::fs::read_dir(app.root.join(".steprail/.runtime/copies")).unwrap() {
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&copy.unwrap().metadata().unwrap()) & 0o077, 0);
    }
}

#[test]
fn a_new_file_from_before_the_start_is_accounted_for_once_it_is_committed() {
    let app = Sandbox::shop(&[]);
    app.expect("tip", 1);
    app.ok("start demo --flow quick");
    app.append("lib.sh", "tip=1\n");
    app.done("").exits(0);
    app.commit();
    let clone = app.fresh_clone();
    clone.ok("audit --base origin/main --strict");
    clone.ok("report").says("tests/tip.sh");
}
