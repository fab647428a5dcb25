//! Does at build time what every call would otherwise do at start-up.

use std::{
    env,
    error::Error,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=stages");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    convert_stages(&out)?;
    if can_link_statically()? {
        link_statically(&out.join("static"))?;
    }
    Ok(())
}

/// JSON reads several times faster than TOML, and a call reads every stage of its flow.
fn convert_stages(out: &Path) -> Result<()> {
    for folder in ["stages", "stages/zh"] {
        fs::create_dir_all(out.join(folder))?;
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            if path.extension().is_some_and(|suffix| suffix == "toml") {
                let source = fs::read_to_string(&path)?.replace("\r\n", "\n");
                let table: toml::Table = source.parse().map_err(|error| format!("{}: {error}", path.display()))?;
                fs::write(out.join(path).with_extension("json"), serde_json::to_string(&table)?)?;
            }
        }
    }
    Ok(())
}

/// Only a plain native build is changed, so that a packager's or a sanitizer's own flags decide how theirs links.
fn can_link_statically() -> Result<bool> {
    let target = env::var("TARGET")?;
    let is_plain = env::var("CARGO_ENCODED_RUSTFLAGS")?.is_empty() && env::var_os("RUSTC_LINKER").is_none();
    let has_archive = || {
        let found = Command::new("cc").arg("-print-file-name=libc.a").output();
        found.is_ok_and(|found| found.stdout.starts_with(b"/"))
    };
    Ok(target.ends_with("-linux-gnu") && target == env::var("HOST")? && is_plain && has_archive())
}

/// Loading shared libraries takes a quarter of a call. A package cannot set `crt-static` for `cargo install`, so the
/// libraries that rustc names are shadowed by linker scripts that name their archives.
fn link_statically(scripts: &Path) -> Result<()> {
    fs::create_dir_all(scripts)?;
    let libraries = ["util", "rt", "pthread", "m", "dl", "c"];
    let archives: Vec<_> = libraries.iter().chain(&["gcc", "gcc_eh"]).map(|name| format!("-l:lib{name}.a")).collect();
    for library in libraries.iter().chain(&["gcc_s"]) {
        fs::write(scripts.join(format!("lib{library}.so")), format!("GROUP({})", archives.join(" ")))?;
    }
    for argument in [&format!("-L{}", scripts.display()), "-static", "-no-pie"] {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
    Ok(())
}
