//! Does at build time what every call would otherwise do at start-up.

use std::{
    env,
    error::Error,
    fs,
    path::{Path, PathBuf},
};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=stages");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    convert_stages(&out)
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
