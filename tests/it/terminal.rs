//! The views that are made for a terminal or a shell.

use std::io::{BufRead, BufReader};

use crate::support::{Ran, Sandbox};

#[test]
fn the_status_line_is_one_line_or_nothing() {
    let app = Sandbox::with_stage("one\ntwo checks = [{ approved = 'd.md' }]");
    assert_eq!(app.ok("status --line").stdout, "");
    app.write(".steprail/changes/default/d.md", "Text");
    app.ok("run work --done");
    assert_eq!(app.ok("status --line").stdout, "default work [█████░░░░░] 1/2 Step two ⚠ waiting\n");
}

#[test]
fn watching_redraws_when_the_state_changes() {
    let app = Sandbox::with_stage("one\ntwo");
    app.ok("run work");
    let mut watcher = app.command("status --watch").spawn().unwrap();
    let mut bars =
        BufReader::new(watcher.stdout.take().unwrap()).lines().map(Result::unwrap).filter(|line| line.contains('['));
    assert!(bars.next().unwrap().contains("0/2"));
    app.ok("run work --done");
    assert!(bars.next().unwrap().contains("1/2"));
    drop(bars);
    app.ok("run work --done");
    assert!(watcher.wait().unwrap().success());
}

#[test]
fn columns_line_up_with_wide_characters() {
    let app = Sandbox::with_stage("one\ntwo");
    app.edit(".steprail/stages/work.toml", "Step one", "状态检查清单");
    app.ok("run work --status").says("→ 1  状态检查清单  one\n  2  Step two      two\n");
}

#[test]
fn completion_knows_this_projects_stages_and_changes() {
    let app = Sandbox::with_stage("one");
    app.ok("start add-login --flow work");
    for shell in ["bash", "zsh", "fish", "powershell"] {
        app.ok(&format!("completions {shell}")).says("STEPRAIL_COMPLETE");
    }
    for (typed, offered) in [
        ("run wo", "work"),
        ("status --change add", "add-login"),
        ("change switch a", "add-login"),
        ("start x --flow sd", "sdlc"),
        ("run work --do", "--done"),
    ] {
        Ran::of(app.command(&format!("-- steprail {typed}")).env("STEPRAIL_COMPLETE", "fish")).exits(0).says(offered);
    }
    #[cfg(target_os = "linux")]
    {
        let script = "source <(steprail completions bash); COMP_WORDS=(steprail run wo); COMP_CWORD=2; $(complete -p steprail | grep -o '_clap[a-z_]*') steprail wo; echo ${COMPREPLY[@]}";
        assert_eq!(
            Ran::of(app.program("bash").args(["-c", script]).env("PATH", crate::support::path_with_binary())).stdout,
            "work\n"
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn ui_calls_the_opener_on_a_terminal_only() {
    use std::os::unix::fs::PermissionsExt;

    let app = Sandbox::with_stage("one");
    app.write("../bin/xdg-open", "#!/bin/sh\necho \"$1\" >> \"$HOME/opened\"\n");
    let folder = app.root.join("../bin");
    std::fs::set_permissions(folder.join("xdg-open"), std::fs::Permissions::from_mode(0o755)).unwrap();
    let ui = |options: &str| {
        let mut command = app.command(&format!("ui --until-answered {options}"));
        command.env("PATH", &folder);
        command
    };
    Ran::of(&mut ui("")).exits(0).says("http://127.0.0.1:");
    crate::support::terminal::attached(ui("--no-open")).exits(0);
    assert!(!app.has("../opened"));
    let shown = crate::support::terminal::attached(ui("")).exits(0).stdout;
    crate::support::wait_until("the opener is called", || {
        app.has("../opened") && app.read("../opened").ends_with('\n')
    });
    assert_eq!(app.read("../opened").trim(), shown.trim());
}

#[cfg(target_os = "linux")]
#[test]
fn a_terminal_has_a_line_for_each_job_and_a_pipe_has_none_to_redraw() {
    let start =
        || Sandbox::shop(&[]).crewed(&crate::support::crew::wave_of(2), "mark $task; await T1; await T2; build $task");
    let shown = start().on_terminal(&[], "drive --jobs 2").exits(0).stdout;
    let is_board =
        |drawn: &str| drawn.contains("[T1] Part 1: ") && drawn.contains("[T2] Part 2: ") && drawn.contains("\x1b[2A");
    assert!(shown.split("\x1b[J").any(is_board), "{shown:?}");
    assert!(!start().ok("drive --jobs 2").remarks("[T2] → ").stderr.contains('\x1b'));
}
