//! Editing a plan while it is being carried out.

use crate::support::Sandbox;

const PLAN: &str = ".steprail/changes/demo/plan.md";

fn after_one_wave() -> Sandbox {
    let app = Sandbox::project();
    app.write(
        "../plan.md",
        "## Wave 1\n- [ ] T1 Model\n- [ ] T2 Write tests (tests/model.rs)\n## Wave 2\n- [ ] T3 Login\n",
    );
    app.ok("start demo --plan ../plan.md");
    do_wave(&app);
    app
}

/// Does the current wave, and returns the titles that it served.
fn do_wave(app: &Sandbox) -> Vec<String> {
    let served = app.ok("run build").stdout;
    app.write(&format!("{}.txt", fastrand::u64(..)), "");
    app.ok("run build --done --no-change 'It went into other files'");
    served.lines().filter_map(|line| Some(line.strip_prefix("- ")?.split_once(' ')?.1.to_owned())).collect()
}

#[test]
fn finished_work_stays_finished_and_new_work_is_served() {
    let edits = [
        (
            "## Wave 1\n- [ ] T0 Schema\n## Wave 2\n- [x] T1 Model\n- [x] T2 Write tests (tests/model.rs)\n## Wave 3\n- [ ] T3 Login\n",
            vec!["Schema", "Login"],
        ),
        (
            "## Wave 1\n- [ ] 7. Login\n## Wave 2\n- [ ] 8. Write tests (tests/model.rs)\n- [ ] 9. **Model** [a1b2c3d]\n",
            vec!["Login"],
        ),
        ("## Wave 1\n- [x] T1 Model\n- [ ] T4 Index\n## Wave 2\n- [ ] T3 Login\n", vec!["Index", "Login"]),
        ("## Wave 1\n- [x] T1 Model\n- [ ] T3 Login\n", vec!["Login"]),
    ];
    for (plan, expected) in edits {
        let app = after_one_wave();
        app.write(PLAN, plan);
        assert_eq!(expected.iter().flat_map(|_| do_wave(&app)).collect::<Vec<_>>(), expected, "{plan}");
        assert_eq!(app.current(), "build/verify");
        assert!(!app.read(PLAN).contains("[ ]"));
    }
}

#[test]
fn another_plan_with_the_same_numbers_starts_from_nothing() {
    let app = after_one_wave();
    do_wave(&app);
    app.ok("run build --done --no-change 'No test can show it'");
    app.ok("run build --done --no-change 'No test can show it'").says("is finished");
    app.write(PLAN, "## Wave 1\n- [ ] T1 Cache\n- [ ] T2 Write tests (tests/cache.rs)\n## Wave 2\n- [ ] T3 Evict\n");
    app.run("audit").exits(3);
    assert_eq!(do_wave(&app), ["Cache", "Write tests (tests/cache.rs)"]);
    assert_eq!(do_wave(&app), ["Evict"]);
    assert_eq!(app.current(), "build/verify");
}

#[test]
fn a_wave_under_way_keeps_its_start_and_attempts_when_its_tasks_change() {
    let app = after_one_wave();
    let stale = app.run("run build --done").exits(3).commands()[0].to_owned();
    app.write("login.txt", "done before the edit");
    app.append(PLAN, "- [ ] T4 Logout\n");
    app.run(&stale).exits(1).remarks("the current step is");
    app.write("state.txt", "broken");
    app.run("run build --done").exits(3).says("attempt 2 of 3");
    app.write("state.txt", "good");
    app.ok("run build --done --no-change 'No test can show it'");
}

#[test]
fn an_adopted_plans_ticks_are_not_served() {
    let app = Sandbox::project();
    app.write("../plan.md", "## Wave 1\n- [x] Old\n## Wave 2\n- [x] Older\n- [ ] New\n");
    app.ok("start demo --plan ../plan.md").says("step: 2/4");
    assert_eq!(do_wave(&app), ["New"]);
    app.ok("report").says("2 task(s) were already ticked");
}
