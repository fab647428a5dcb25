//! `drive --jobs`: which tasks run together, where, and what lands.

use crate::support::{Sandbox, crew::wave_of, wait_until};

#[test]
fn a_waves_tasks_run_at_once_in_worktrees_that_are_gone_afterwards() {
    let app = Sandbox::shop(&[(".gitignore", "report.xml\nnode_modules/\n*.local.sh\n"), ("old.txt", "")]);
    app.hire(
        r#"[ $task = all ] && reply 'status: success' 'tests: [1=T1, 2=T2]'
        [ -e draft.txt ] && [ -e node_modules/left/pad ] && ! [ -e old.txt ] || reply 'status: failed'
        echo "$task:$STEPRAIL_MODEL" >> "$HOME/models"; mark $task
        if [ $task = T3 ]; then [ -e parts/T1.sh ] && [ -e parts/T2.sh ] || exit; else await T1; await T2; fi
        build $task; touch $task.local.sh; echo "Learned" > .steprail/knowledge-$task.md"#,
    );
    app.commit();
    app.approved_feature(
        "- One\n- Two\n",
        "## Wave 1\n- [ ] T1 One [model:small]\n- [ ] T2 Two\n## Wave 2\n- [ ] T3 Three\n",
    );
    app.remove("old.txt");
    app.write("draft.txt", "uncommitted");
    app.write("node_modules/left/pad", "");
    app.write("../.local/state/steprail/removed-earlier/tree/file", "left by a sweep that was cut off");
    app.ok("drive --jobs 4").says("demo is proved: tests show 2 of 2").remarks("[T2] ✓ landed");
    let mut models: Vec<_> = app.read("../models").lines().map(str::to_owned).collect();
    models.sort();
    assert_eq!(models, ["T1:small", "T2:", "T3:"]);
    let folders: std::collections::HashSet<_> = app.tries().into_iter().map(|(_, folder)| folder).collect();
    assert_eq!(folders.len(), 4, "three worktrees, and the checkout for the steps after them");
    std::assert_matches!(app.worktrees()[..], []);
    let state = app.root.join("../.local/state/steprail");
    wait_until("the worktrees' files are deleted", || state.read_dir().unwrap().next().is_none());
    assert_eq!((app.git("branch"), app.git("diff --cached --name-only")), ("  main\n* work\n".into(), String::new()));
    assert!(app.has("T1.local.sh") && app.has(".steprail/knowledge-T2.md") && app.has("node_modules/left/pad"));
    assert!(!app.read(".steprail/changes/demo/plan.md").contains("[ ]"));
    assert!(app.read("../brief-T1-1").contains("T1 One") && !app.read("../brief-T1-1").contains("T2 Two"));
    app.commit();
    app.fresh_clone().ok("audit --base origin/main");
}

#[test]
fn one_job_works_in_the_checkout_and_so_does_a_project_that_can_have_no_worktree() {
    let app = Sandbox::shop(&[]).crewed(&wave_of(2), "build T1; build T2");
    app.ok("drive");
    assert_eq!(app.tries(), [("all".into(), app.root.canonicalize().unwrap().display().to_string())]);

    let app = Sandbox::shop(&[]).crewed(&wave_of(2), "build T1; build T2");
    app.at("vendor").git("init");
    app.ok("drive --jobs 2").remarks("one at a time, in the checkout: the project holds repositories");
    app.rejects("drive --jobs 0");
}

#[test]
fn tasks_that_plan_one_file_take_turns_and_jobs_are_never_more_than_asked() {
    let plan = "## Wave 1\n- [ ] T1 A\n  - Files: `lib.sh`\n- [ ] T2 B\n  - Files: `lib.sh`\n- [ ] T3 C\n- [ ] T4 D\n- [ ] T5 E\n";
    let script = r#"mkdir -p "$HOME/busy/$task"; ls "$HOME/busy" | xargs >> "$HOME/together"; sleep 0.3
        case $task in T1|T2) echo "$task=1" >> lib.sh;; esac; build $task; rmdir "$HOME/busy/$task""#;
    let app = Sandbox::shop(&[]).crewed(plan, script);
    app.ok("drive --jobs 2");
    assert!(app.read("lib.sh").ends_with("T1=1\nT2=1\n") && app.tries().len() == 5);
    let together = app.read("../together");
    assert!(together.lines().all(|line| line.split(' ').count() <= 2 && line != "T1 T2"), "{together}");
}

#[test]
fn two_tasks_that_pass_alone_and_fail_together_are_caught_and_the_second_is_mended() {
    let script = r#"mark $task; await T1; await T2
        case $task$try in
          T11) sed -i.old 's/sum=3/sum=3; rate=5/' lib.sh; rm lib.sh.old; echo '. ./lib.sh; [ $rate = 5 ]' > tests/rate.sh;;
          T21) sleep 0.1; echo 'rate=7' >> lib.sh; echo '. ./lib.sh; [ -n "$rate" ]' > tests/other.sh;;
          T22) [ -e tests/rate.sh ] && sed -i.old '/rate=7/d' lib.sh; rm lib.sh.old;;
          T12) sed -i.old 's/rate=7/rate=5/' lib.sh; rm lib.sh.old;;
        esac"#;
    let app = Sandbox::shop(&[]).crewed(&wave_of(2), script);
    app.ok("drive --jobs 2").remarks("✗ not landed");
    let second = if app.has("../brief-T2-2") { "../brief-T2-2" } else { "../brief-T1-2" };
    assert!(
        app.read(second).contains("rate") && app.read(second).contains("has gained meanwhile"),
        "{}",
        app.read(second)
    );
    assert_eq!((app.tries().len(), app.events("refused").len()), (3, 1));
    app.ok("test");
}

#[test]
fn tasks_that_finish_together_share_their_runs_and_none_is_in_the_checkout() {
    let app = Sandbox::shop(&[]).crewed(&wave_of(3), "build $task; mark $task; await T1; await T2; await T3");
    app.run("drive --jobs 3 --max-steps 0").exits(4).says("as asked");
    app.ok("drive --jobs 3");
    let checkout = app.root.canonicalize().unwrap();
    assert!(app.read("../runs").lines().all(|folder| std::path::Path::new(folder) != checkout));
    assert!(app.read("../runs").lines().all(|folder| app.tries().iter().all(|(_, lane)| lane != folder)));
    assert_eq!(app.proof()["tests"]["shown"].as_array().unwrap().len(), 3);
}

#[test]
fn a_conflict_goes_back_with_markers_and_they_never_land() {
    let script = r#"case $try in
          1) echo "$task=1" >> lib.sh; mark $task; await T1; await T2;;
          2) cp lib.sh "$HOME/marked";;
          3) sed -i.old '/^[<=>]\{7\}/d' lib.sh; rm lib.sh.old;;
        esac"#;
    let app = Sandbox::shop(&[]).crewed(&wave_of(2), script);
    app.ok("drive --jobs 2").remarks("conflicts with what the checkout has gained meanwhile, in lib.sh");
    assert!(app.read("../marked").contains("<<<<<<< the checkout"));
    let merged = app.read("lib.sh");
    assert!(merged.contains("T1=1\n") && merged.contains("T2=1\n") && !merged.contains("<<<"), "{merged}");
}

#[test]
fn the_users_edits_survive_whether_they_merge_or_clash_with_an_agent_that_overwrites() {
    let script = r"mark begun; await edited
        [ $task = T1 ] && { sed -i.old 's/^sum=3/sum=3; tip=1/' lib.sh; rm lib.sh.old; } || echo agent > notes.txt
        [ -e $HOME/wiser ] && echo user >> notes.txt";
    let app = Sandbox::shop(&[("notes.txt", "old\n")]).crewed(&wave_of(2), script);
    let running = app.command("drive --jobs 2").spawn().unwrap();
    wait_until("both are at work", || app.tries().len() == 2);
    app.append("lib.sh", "mine=1\n");
    app.write("notes.txt", "user\n");
    app.write("../edited", "");
    let ran = crate::support::Ran::from(running.wait_with_output().unwrap());
    ran.exits(4)
        .says("T2: ")
        .says("notes.txt lacks lines that the user wrote")
        .remarks("has not landed; its worktree is");
    assert!(app.read("lib.sh").starts_with("sum=3; tip=1") && app.read("lib.sh").ends_with("mine=1\n"));
    assert_eq!((app.read("notes.txt").as_str(), app.tries_at("T2")), ("user\n", 3));
    let [kept] = &app.worktrees()[..] else { panic!("one worktree is kept") };
    app.ok("doctor").remarks(kept);
    app.write("../wiser", "");
    app.answer("retry").exits(0).says("steprail drive");
    app.ok("drive");
    assert_eq!((app.read("notes.txt").as_str(), app.worktrees().len()), ("agent\nuser\n", 0));
}

#[test]
fn a_task_that_waits_holds_up_only_what_needs_it_and_goes_on_when_answered_mid_run() {
    let plan = "- [ ] T1 A\n- [ ] T2 B\n- [ ] T3 C (depends on T1)\n- [ ] T4 D (depends on T2)\n";
    let script = r"[ $task$try = T11 ] && { echo half > half.txt; reply 'status: blocked' 'questions:' '  - title: Which store?' '    options: [redis, file]'; }
        [ $task = T4 ] && [ -e $HOME/slow ] && await answered; build $task";
    let app = Sandbox::shop(&[]).crewed(plan, script);
    app.run("drive --jobs 2").exits(4).says("T1: Which store?");
    assert!(app.has("parts/T4.sh") && app.tries_at("T3") == 0 && !app.has("half.txt"));
    app.run("drive --jobs 2").exits(4);
    app.run("run").exits(4).says("Which store?").omits("Do wave");
    assert_eq!((app.tries_at("T1"), app.events("asked").len()), (1, 1));
    app.answer("redis").exits(0);
    app.ok("drive --jobs 2");
    assert!(app.has("half.txt") && app.read("../brief-T1-2").contains("redis"));

    let app = Sandbox::shop(&[]);
    app.ok("config set drive.notify 'cat >> ../told'");
    let app = app.crewed(plan, script);
    app.write("../slow", "");
    let running = app.command("drive --jobs 2").spawn().unwrap();
    wait_until("a person is called", || app.has("../told") && app.read("../told").contains("Which store?"));
    app.answer("file").exits(0);
    wait_until("it lands", || app.has("parts/T1.sh"));
    app.write("../answered", "");
    crate::support::Ran::from(running.wait_with_output().unwrap()).exits(0).says("is finished");
}

#[test]
fn a_broken_test_never_lands_unless_waived_and_a_tasks_excuse_stays_on_record() {
    let script = r"case $task in
          T1) sed -i.old 's/tax=1/tax=2/' lib.sh; rm lib.sh.old;;
          T2) reply 'status: success' 'no_change: It was there already';;
          *) build $task;;
        esac";
    let app = Sandbox::shop(&[]).crewed(&wave_of(3), script);
    app.run("drive --jobs 3").exits(4).says("waive");
    assert!(app.read("lib.sh").contains("tax=1") && app.has("parts/T3.sh") && app.tries_at("T1") == 3);
    app.answer("waive").exits(0);
    app.ok("drive");
    assert!(app.read("lib.sh").contains("tax=2") && app.tries_at("T1") == 3);
    app.ok("report").says("It was there already").says("Waived");
}

#[test]
fn a_changed_test_needs_its_own_tasks_reason_and_then_a_person() {
    let script = r"[ $task = T2 ] && { build T2; reply 'status: success'; }
        [ $try = 1 ] && { sed -i.old 's/tax=1/tax=2/' lib.sh; rm lib.sh.old; echo '. ./lib.sh; [ $tax = 2 ]' > tests/tax.sh; reply 'status: success'; }
        reply 'status: success' 'tests_changed: The rate went up'";
    let app = Sandbox::shop(&[]).crewed(&wave_of(2), script);
    app.run("drive --jobs 2").exits(4).says("The rate went up");
    assert!(app.read("../brief-T1-2").contains("`tests_changed: <why>`"));
    app.answer("accept").exits(0);
    app.ok("drive --jobs 2").says("is finished");
    assert!(app.read("lib.sh").contains("tax=2") && app.tries_at("T1") == 2);
}

#[test]
fn in_tdd_each_task_goes_red_green_and_review_in_its_worktree_and_is_committed_by_itself() {
    let app = Sandbox::shop(&[]);
    app.ok("config set git.commit true");
    app.hire(
        r#"echo "$task ${STEPRAIL_DRIVEN%-*}" >> "$HOME/steps"
        case $STEPRAIL_DRIVEN in
          tdd/red*) echo "[ -e $task.txt ]" > tests/$task.sh; mark $task; await T1; await T2;;
          tdd/green*) touch $task.txt; [ $try = 2 ] && echo "$task=1" >> lib.sh || { sed -i.old '/^[<=>]\{7\}/d' lib.sh; rm lib.sh.old; };;
          tdd/review*) reply 'status: success' 'verdict: pass';;
        esac"#,
    );
    app.commit();
    let task = |id: &str| {
        format!("- [ ] {id} Add {id}\n  - Rules: it is there\n  - Verification: a test\n  - Files: `{id}.txt`\n")
    };
    app.write("../plan.md", format!("## Wave 1\n{}{}", task("T1"), task("T2")));
    app.ok("start demo --flow tdd --plan ../plan.md");
    app.ok("drive --jobs 2").says("demo is proved: 2 test(s) fail without it");
    let steps =
        |task: &str| app.read("../steps").lines().filter_map(|line| line.strip_prefix(task)).collect::<String>();
    let mut both = [steps("T1"), steps("T2")];
    both.sort();
    assert_eq!(both, [" tdd/red tdd/green tdd/review", " tdd/red tdd/green tdd/review tdd/green tdd/review"]);
    let commit = app.git("log --name-only --format= --grep 'add T2' -- . ':!.steprail'");
    assert_eq!(commit.trim(), "T2.txt\nlib.sh\ntests/T2.sh");
    app.fresh_clone().ok("audit --base origin/main");
}

#[test]
fn every_kind_of_edit_lands_also_in_a_submodule_and_from_a_package_below_the_top() {
    let top = Sandbox::repository();
    let inner = top.at("../inner");
    inner.git("init");
    inner.write("shared.txt", "old\n");
    inner.commit();
    top.git("-c protocol.file.allow=always submodule add ../inner shared");
    top.write(".gitattributes", "*.bat eol=crlf\n");
    let app = top.at("web");
    app.ok("init");
    app.ok("config set commands.test true");
    for file in ["gone/only.txt", "tool.sh", "was-file"] {
        app.write(file, "old\n");
    }
    app.write("run.bat", "a\r\n\r\n\r\n\r\nb\r\n");
    app.stage(crate::support::crew::STEP);

    let script = r"mark $task; await T1; await T2
        if [ $task = T1 ]; then
          rm -r gone was-file; mkdir was-file; printf '\0\1' > 'was-file/é b.bin'; chmod +x tool.sh; ln -s tool.sh link
          echo new > ../shared/shared.txt; printf 'A\r\n\r\n\r\n\r\nb\r\n' > run.bat
        else printf 'a\r\n\r\n\r\n\r\nB\r\n' > run.bat; git add -A; git commit -qm own; fi";
    app.hire(script);
    top.commit();
    top.write("../plan.md", wave_of(2));
    app.ok("start demo --flow work --plan ../../plan.md");
    app.ok("drive --jobs 2").omits("one at a time");
    assert_eq!((app.read("run.bat"), top.read("shared/shared.txt")), ("A\r\n\r\n\r\n\r\nB\r\n".into(), "new\n".into()));
    assert!(!app.has("gone") && app.has("was-file/é b.bin") && app.root.join("link").is_symlink());
    assert!(top.git("diff --summary").contains("100644 => 100755 web/tool.sh"));
    assert!(top.worktrees().is_empty() && top.at("shared").worktrees().is_empty());
}

#[test]
fn a_worktree_whose_task_was_done_by_hand_is_kept_while_it_holds_work() {
    let script = "[ $task = T1 ] && echo half > half.txt; reply 'status: blocked' 'summary: Stuck'";
    let app = Sandbox::shop(&[]).crewed(&wave_of(2), script);
    app.run("drive --jobs 2").exits(4);
    (0..2).for_each(|_| drop(app.answer("retry").exits(0)));
    app.build("tip");
    app.done("").exits(0).says("is finished");
    app.ok("drive").remarks("task T1 of demo (Part 1) has not landed");
    let [kept] = &app.worktrees()[..] else { panic!("one worktree is kept") };
    assert!(app.at(kept).has("half.txt"));
    app.git(&format!("worktree remove --force {kept}"));
    assert!(!app.ok("doctor").stderr.contains("has not landed"));
}
