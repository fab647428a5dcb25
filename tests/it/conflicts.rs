//! Conflict markers in a plan.

use std::fs;

use crate::support::{Ran, Sandbox};

const PLAN: &str = ".steprail/changes/demo/plan.md";
const TICKS: &str = "<<<<<<< HEAD\n- [x] Carts\n- [ ] Coupons\n=======\n- [ ] Carts\n- [X] Coupons\n>>>>>>> other\n";

fn planned(plan: &str) -> Sandbox {
    let app = Sandbox::with_stage("task for_each = 'task'\nlast");
    app.write("../plan.md", plan);
    app.ok("start demo --flow work --plan ../plan.md");
    app.commit();
    app
}

#[test]
fn neighbouring_ticks_are_named_and_settled_in_each_of_gits_styles() {
    for style in ["merge", "diff3", "zdiff3"] {
        let app = planned("Plan\n=======\n\n## Wave 1\n- [ ] T1 Carts\n- [ ] T2 Coupons\n\nThe end  \n");
        for task in ["T1", "T2"] {
            app.git(&format!("switch --create {task} main"));
            app.ok(&format!("run work --task {task}"));
            app.ok("run work --done");
            app.commit();
        }
        Ran::of(app.program("git").args(["-c", &format!("merge.conflictStyle={style}"), "merge", "T1"])).exits(1);
        let (damaged, place) = (app.read(PLAN), "plan.md:5: a merge left conflict markers");
        app.run("run").exits(3).says(place).says("steprail doctor --fix");
        app.run("run work --done").exits(3).says(place);
        app.rejects("tasks").remarks(place);
        app.rejects("doctor").remarks(place);
        let said = app.ok("doctor --fix").stdout;
        assert_eq!(app.read(said.split_whitespace().last().unwrap()), damaged);
        assert_eq!(app.read(PLAN), "Plan\n=======\n\n## Wave 1\n- [x] T1 Carts\n- [x] T2 Coupons\n\nThe end  \n");
        assert_eq!(app.current(), "work/last");
        app.ok("doctor");
    }
}

#[test]
fn any_other_conflict_is_left_to_a_person() {
    let app = planned("- [ ] Carts\n- [ ] Coupons\n");
    let others = [
        "<<<<<<< HEAD\n- [x] Tax\n=======\n- [ ] Taxes\n>>>>>>> other\n",
        "<<<<<<< HEAD\n- [x] Tax\n=======\n- [ ] Tax\n- [ ] Tips\n>>>>>>> other\n",
        "<<<<<<< HEAD\n- [~] Tax\n=======\n- [-] Tax\n>>>>>>> other\n",
        "<<<<<<< HEAD\n- [x] Tax\n",
        ">>>>>>> other\n",
    ];
    for other in others {
        app.write(PLAN, [TICKS, other].concat());
        app.run("run").exits(3).says("plan.md:8: a merge").omits("doctor");
        app.run("doctor --fix").exits(1).remarks("plan.md:3: a merge").remarks("delete the marker lines");
        assert_eq!(app.read(PLAN), format!("- [x] Carts\n- [X] Coupons\n{other}"));
    }
}

#[test]
fn markers_in_a_sample_are_no_conflict() {
    let plan = format!("Plan\n=======\n- [ ] Read these\n```\n{TICKS}```\n");
    let app = planned(&plan);
    app.ok("doctor --fix").omits("ticks");
    assert_eq!(app.read(PLAN), plan);
    app.ok("tasks").says("Read these").omits("Carts");
}

#[test]
fn settling_keeps_the_encoding_and_line_endings() {
    let app = planned("- [ ] Carts\n- [ ] Coupons\n");
    let saved = |text: &str| -> Vec<u8> {
        format!("\u{feff}{text}").replace('\n', "\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect()
    };
    app.write(PLAN, saved(&format!("{TICKS}完")));
    app.ok("doctor --fix");
    assert_eq!(fs::read(app.root.join(PLAN)).unwrap(), saved("- [x] Carts\n- [X] Coupons\n完"));
}
