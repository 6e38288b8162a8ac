//! `Cargo.toml`.

use toml::{Table, Value};

use super::{HasFile, Manifest};

pub fn read(text: &str, _: HasFile) -> Option<Manifest> {
    let file: Table = toml::from_str(text).ok()?;
    let field = |key| Some(file.get("package")?.get(key)?.as_str()?.to_owned());
    let mut manifest = Manifest {
        name: field("name"),
        version: field("version"),
        description: field("description"),
        ..Manifest::default()
    };
    if let Some(Value::Table(dependencies)) = file.get("dependencies") {
        manifest.dependencies = dependencies.keys().cloned().collect();
    }
    add_targets(&mut manifest, &file);
    add_commands(&mut manifest, &file);
    Some(manifest)
}

fn add_targets(manifest: &mut Manifest, file: &Table) {
    let library = file.get("lib").and_then(path_of).unwrap_or("src/lib.rs");
    manifest.add_entry_point("library", vec![library.to_owned()]);
    manifest.add_entry_point("program", vec!["src/main.rs".to_owned()]);
    if let Some(Value::Array(binaries)) = file.get("bin") {
        for path in binaries.iter().filter_map(path_of) {
            manifest.add_entry_point("program", vec![path.to_owned()]);
        }
    }
}

fn path_of(target: &Value) -> Option<&str> {
    target.get("path")?.as_str()
}

fn add_commands(manifest: &mut Manifest, file: &Table) {
    // A crate with a feature named `full` builds little without it.
    let full_feature = file.get("features").and_then(|table| table.get("full"));
    let options = match full_feature {
        Some(_) => " --features full",
        None => "",
    };
    manifest.add_command("Test", format!("cargo test{options}"));
    manifest.add_command("Build", format!("cargo build{options}"));
}
