//! What a change's page costs to open, and to leave open.

use std::{
    thread::sleep,
    time::{Duration, Instant},
};

use crate::{
    projects::{paths, repository, write},
    servers::Page,
    timing::{medians, run},
};

const VIEW: &str = "changes/work";
const POLL: Duration = Duration::from_millis(400);

pub fn page() {
    println!(
        "\n| a change of | its page | a file's diff | share of time that an open tab keeps the server busy |\n|---|---|---|---|"
    );
    for (files, seconds) in [(20, 5), (40_000, 40)] {
        let project = repository();
        let folder = project.path();
        run(folder, "steprail start work --flow quick");
        paths(files).enumerate().for_each(|(at, file)| write(folder, &file, &format!("fn part{at}() {{}}\n")));
        sleep(Duration::from_secs(2));
        let page = Page::start(folder);
        let diff = format!("{VIEW}/diff?file=src/0/0/file0.rs");
        let [opened, diffed] = medians(5, [&mut || page.get(VIEW, "").0, &mut || page.get(&diff, "").0]);
        let (_, response) = page.get(VIEW, "");
        let version = response.lines().find_map(|line| line.strip_prefix("etag: ")).expect("a version");
        let (started, mut busy) = (Instant::now(), Duration::ZERO);
        while started.elapsed().as_secs() < seconds {
            sleep(POLL);
            busy += page.get(VIEW, version).0;
        }
        let share = 100.0 * busy.as_secs_f64() / started.elapsed().as_secs_f64();
        println!("| {files} files | {opened:.0} ms | {diffed:.0} ms | {share:.1}% |");
    }
}
