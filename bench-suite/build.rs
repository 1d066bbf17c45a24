//! Lists the experiment files that are built into the program.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let mut lists = String::new();
    for (constant, folder) in [
        ("PAPERS", "experiments"),
        ("EXTRA", "experiments/extra"),
        ("SCENARIOS", "leaderboard/scenarios"),
    ] {
        println!("cargo::rerun-if-changed={folder}");
        let mut paths: Vec<PathBuf> = fs::read_dir(folder)?.flatten().map(|e| e.path()).collect();
        paths.retain(|path| path.extension().is_some_and(|ending| ending == "toml"));
        paths.sort();
        lists += &format!("const {constant}: &[Builtin] = &[");
        for name in paths.iter().filter_map(|path| path.file_stem()?.to_str()) {
            let path = format!("concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/{folder}/{name}.toml\")");
            lists += &format!("Builtin {{ name: {name:?}, text: include_str!({path}) }},");
        }
        lists += "];";
    }
    let out = env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?;
    fs::write(Path::new(&out).join("experiments.rs"), lists)
}
