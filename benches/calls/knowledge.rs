//! Telling which knowledge documents are stale.

use crate::{
    projects::{commit, many_files, paths, write},
    timing::{medians, run},
};

const DOCUMENTS: usize = 10;

pub fn knowledge() {
    println!("\n| 10 documents, and a tenth of the files changed since | `git status` | `knowledge index` | `start` |");
    println!("|---|---|---|---|");
    for files in [200, 20_000] {
        let project = many_files(files);
        let folder = project.path();
        for at in 0..DOCUMENTS {
            let described = if at == 0 { "src".to_owned() } else { format!("src/{at}, src/{}", at + DOCUMENTS) };
            let document = format!("---\npaths: {described}\n---\n# The basket, part {at}\nHow it is saved.\n");
            write(folder, &format!(".steprail/knowledge/part{at}.md"), &document);
        }
        commit(folder);
        paths(files / 10).for_each(|file| write(folder, &file, "fn changed() {}\n"));
        commit(folder);
        let mut round = 0;
        let mut start = || {
            round += 1;
            run(folder, &format!("steprail start c{round} --goal 'Save the basket'"))
        };
        let [git, index, start] = medians(
            9,
            [
                &mut || run(folder, "git status --porcelain"),
                &mut || run(folder, "steprail knowledge index"),
                &mut start,
            ],
        );
        println!("| {files} files | {git:.0} ms | {index:.0} ms | {start:.0} ms |");
    }
}
