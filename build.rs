//! Does at build time what every call would otherwise do at start-up.

use std::{env, error::Error, fs, path::Path};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=stages");
    // JSON reads several times faster than TOML, and a call reads every stage of its flow.
    for folder in ["stages", "stages/zh"] {
        let target = Path::new(&env::var("OUT_DIR")?).join(folder);
        fs::create_dir_all(&target)?;
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            if let Some(name) = path.file_name().filter(|_| path.extension().is_some_and(|suffix| suffix == "toml")) {
                let source = fs::read_to_string(&path)?.replace("\r\n", "\n");
                let table: toml::Table = source.parse().map_err(|error| format!("{}: {error}", path.display()))?;
                fs::write(target.join(name).with_extension("json"), serde_json::to_string(&table)?)?;
            }
        }
    }
    // Relocating the binary and loading libgcc_s take about a sixth of a call.
    if env::var("TARGET")?.ends_with("-linux-gnu") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    }
    Ok(())
}
