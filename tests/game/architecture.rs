//! Keeps each module to the others that it may use. `docs/architecture.md` gives the reasons.

use std::path::{Path, PathBuf};

/// Any module may use `frame`, and `app` and `cli` may use anything.
const MAY_USE: [(&str, &[&str]); 12] = [
    ("frame", &[]),
    ("net", &[]),
    ("sim", &[]),
    ("content", &["sim"]),
    ("scene", &["sim", "content"]),
    ("view", &["sim::CraftId"]),
    ("session", &["net", "sim", "content", "view"]),
    (
        "lab",
        &["net", "sim", "content", "scene", "view", "session"],
    ),
    ("runtime", &["net", "session", "view"]),
    ("render", &["scene"]),
    ("controls", &["sim::DT", "sim::Press", "sim::Stick"]),
    ("ui", &["scene", "view", "controls", "sim::CraftId"]),
];

fn sources(path: &Path) -> Vec<PathBuf> {
    match std::fs::read_dir(path) {
        Ok(entries) => entries
            .flat_map(|entry| sources(&entry.unwrap().path()))
            .collect(),
        Err(_) => vec![path.with_extension("rs")],
    }
}

/// Each `module::Item` that `text` names from the crate's root.
fn uses(text: &str) -> Vec<String> {
    let word = |text: &str| {
        text.trim_start()
            .chars()
            .take_while(|c| c.is_alphanumeric() || *c == '_')
            .collect::<String>()
    };
    let items = |path: &str| {
        let module = word(path);
        let rest = path[module.len()..].strip_prefix("::").unwrap_or_default();
        let list = rest
            .strip_prefix('{')
            .and_then(|rest| rest.split('}').next());
        let names: Vec<_> = list.map_or_else(
            || vec![word(rest)],
            |list| list.split(',').map(word).collect(),
        );
        names
            .into_iter()
            .map(move |name| format!("{module}::{name}"))
    };
    text.split("crate::").skip(1).flat_map(items).collect()
}

fn module_files(module: &str) -> impl Iterator<Item = (PathBuf, String)> {
    let files = sources(
        &Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("src")
            .join(module),
    );
    files
        .into_iter()
        .map(|file| (file.clone(), std::fs::read_to_string(file).unwrap()))
}

#[test]
fn each_module_uses_only_what_it_may() {
    assert_eq!(
        uses("use crate::a::{B, c::D};\ncrate::e::f()"),
        ["a::B", "a::c", "e::f"]
    );
    for (module, allowed) in MAY_USE {
        for (file, text) in module_files(module) {
            for used in uses(&text) {
                let permits =
                    |allowed: &str| used == allowed || used.starts_with(&format!("{allowed}::"));
                assert!(
                    ["frame", module].iter().chain(allowed).any(|&a| permits(a)),
                    "{} uses {used}",
                    file.display()
                );
            }
        }
    }
}

#[test]
fn every_module_has_its_row() {
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).unwrap() {
        let name = entry
            .unwrap()
            .path()
            .file_stem()
            .unwrap()
            .to_string_lossy()
            .into_owned();
        let mut known = MAY_USE
            .iter()
            .map(|(module, _)| *module)
            .chain(["app", "cli", "lib", "main"]);
        assert!(known.any(|module| module == name), "{name}");
    }
}

#[test]
fn net_and_sim_read_no_clock_and_do_no_io() {
    for (file, text) in module_files("net").chain(module_files("sim")) {
        for word in [
            "Instant",
            "SystemTime",
            "UdpSocket",
            "std::fs",
            "std::thread",
            "println!",
        ] {
            assert!(!text.contains(word), "{} mentions {word}", file.display());
        }
    }
}
