//! `drive --jobs`, cut off at any moment.

use std::{
    os::unix::process::CommandExt,
    time::{Duration, Instant},
};

use crate::support::{Ran, Sandbox, crew::wave_of, wait_until};

#[test]
fn after_an_interrupt_or_a_kill_each_worktree_goes_on_and_no_agent_is_left_running() {
    for signal in ["-INT", "-KILL"] {
        let script = r#"[ $task$try = T21 ] && { echo half > half.txt; while :; do echo >> "$HOME/beats"; sleep 0.05; done; }
            build $task"#;
        let app = Sandbox::shop(&[]).crewed(&wave_of(2), script);
        let running = app.command("drive --jobs 2").spawn().unwrap();
        wait_until("one has landed and one hangs", || app.has("../beats") && !app.events("done").is_empty());
        app.signal(signal, &running);
        assert!(!running.wait_with_output().unwrap().status.success());
        app.ok("doctor").remarks("task T2 of demo");
        app.ok("drive");
        let (beats, folders): (_, Vec<_>) =
            (app.read("../beats"), app.tries().into_iter().filter(|it| it.0 == "T2").collect());
        assert!(
            app.has("half.txt") && folders[0] == folders[1] && app.tries_at("T1") == 1 && app.worktrees().is_empty()
        );
        std::thread::sleep(Duration::from_millis(200));
        assert_eq!(app.read("../beats"), beats);
    }
}

/// Each try adds a line that no other does, to the task's own file and to its place in a shared one, and then says so.
const WRITER: &str = r#"build $task; echo "$task-$$" >> $task.txt
    sed "s/^$task:/$task: $task-$$/" shared.txt > shared.new && mv shared.new shared.txt; echo "$task $task-$$" >> "$HOME/finished""#;

fn writing(tasks: usize) -> Sandbox {
    let shared: Vec<_> = (1..=tasks).map(|at| format!("T{at}:\n\n\n\n")).collect();

    Sandbox::shop(&[("shared.txt", &shared.concat()), (".gitignore", "report.xml\n*.new\n")])
        .crewed(&wave_of(tasks), WRITER)
}

#[track_caller]
fn assert_nothing_lost(app: &Sandbox, places: &[String], context: &str) {
    let finished = std::fs::read_to_string(app.root.join("../finished")).unwrap_or_default();
    for (task, edit) in finished.lines().filter_map(|line| line.split_once(' ')) {
        let has = |place: &String, file: &str| {
            std::fs::read_to_string(app.root.join(place).join(file))
                .is_ok_and(|text| text.split_whitespace().any(|it| it == edit))
        };
        for file in [&format!("{task}.txt"), "shared.txt"] {
            assert!(places.iter().any(|place| has(place, file)), "{edit} is in no {file}, {context}");
        }
    }
}

#[test]
fn killed_at_random_moments_every_finished_edit_is_landed_or_still_in_its_worktree() {
    let wanted: usize = std::env::var("STEPRAIL_SOAK").map_or(12, |kills| kills.parse().unwrap());
    let (timed, began) = (writing(4), Instant::now());
    timed.ok("drive --jobs 3");
    let (whole, mut random, mut kills) = (began.elapsed(), fastrand::Rng::with_seed(18), 0);
    while kills < wanted {
        let app = writing(4);
        for _ in 0..3 {
            let mut running = app.command("drive --jobs 3").process_group(0).spawn().unwrap();
            std::thread::sleep(whole.mul_f64(random.f64() * 0.9));
            if running.try_wait().unwrap().is_some() {
                break;
            }
            // Half of the kills take the git programs that it has started too.
            let target = format!("{}{}", if random.bool() { "-" } else { "" }, running.id());
            Ran::of(app.program("kill").args(["-KILL", "--", &target]));
            running.wait().unwrap();
            kills += 1;
            let places: Vec<_> = app.tries().into_iter().map(|(_, folder)| folder).chain([".".to_owned()]).collect();
            assert_nothing_lost(&app, &places, &format!("after kill {kills}"));
        }
        app.ok("drive --jobs 3").says("is finished");
        assert_nothing_lost(&app, &[".".to_owned()], &format!("at the end, after kill {kills}"));
        assert_eq!((app.worktrees(), app.events("done").len()), (Vec::new(), 4), "after kill {kills}");
        assert!(!app.read(".steprail/changes/demo/plan.md").contains("[ ]"), "after kill {kills}");
        app.ok("audit");
    }
}

#[test]
#[ignore = "needs strace"]
fn a_full_disk_at_any_write_loses_nothing_and_the_next_drive_finishes() {
    let mut faults = 0;
    for (call, from) in ["write", "renameat,rename,renameat2", "mkdir,mkdirat"]
        .into_iter()
        .flat_map(|call| [1, 2, 4, 7, 12, 20].map(|from| (call, from)))
    {
        let app = writing(2);
        let inject = format!("inject={call}:error=ENOSPC:when={from}+");
        let mut traced = app.program("strace");
        traced.args([
            "-f",
            "-b",
            "execve",
            "-o",
            "/dev/null",
            "-e",
            &inject,
            crate::support::BINARY,
            "drive",
            "--jobs",
            "2",
        ]);
        faults += usize::from(!traced.output().unwrap().status.success());
        app.ok("drive --jobs 2").says("is finished");
        assert_nothing_lost(&app, &[".".to_owned()], &inject);
        assert!(app.worktrees().is_empty(), "{inject}");
    }
    assert!(faults > 9, "only {faults} runs met the fault");
}
