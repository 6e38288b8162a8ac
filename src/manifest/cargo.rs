//! `Cargo.toml`.

use toml::{Table, Value};

use super::{EntryKind, File, Manifest, Purpose};

pub fn read(file: &File) -> Option<Manifest> {
    let table: Table = toml::from_str(file.text).ok()?;
    let field = |key| table.get("package")?.get(key);
    let text_field = |key| Some(field(key)?.as_str()?.to_owned());
    let members = table
        .get("workspace")
        .and_then(|value| value.get("members"));
    let mut manifest = Manifest {
        name: text_field("name"),
        version: text_field("version"),
        description: text_field("description"),
        is_workspace: members.is_some(),
        ..Manifest::default()
    };
    if let Some(Value::Table(dependencies)) = table.get("dependencies") {
        manifest.dependencies = dependencies.keys().cloned().collect();
    }
    add_targets(&mut manifest, &table);
    add_commands(&mut manifest, &table);
    Some(manifest)
}

fn add_targets(manifest: &mut Manifest, table: &Table) {
    manifest.add_entry_point(EntryKind::Program, vec!["src/main.rs".to_owned()]);
    let library = table.get("lib").and_then(path_of).unwrap_or("src/lib.rs");
    manifest.add_entry_point(EntryKind::Library, vec![library.to_owned()]);
    if let Some(Value::Array(binaries)) = table.get("bin") {
        for path in binaries.iter().filter_map(path_of) {
            manifest.add_entry_point(EntryKind::Program, vec![path.to_owned()]);
        }
    }
}

fn path_of(target: &Value) -> Option<&str> {
    target.get("path")?.as_str()
}

fn add_commands(manifest: &mut Manifest, table: &Table) {
    let mut options = String::new();
    // Without it, Cargo takes only the top package, or the default members.
    if manifest.is_workspace {
        options += " --workspace";
    }
    // A crate with a feature named `full` builds little without it.
    if let Some(features) = table.get("features")
        && features.get("full").is_some()
    {
        options += " --features full";
    }
    manifest.add_command(Purpose::Test, format!("cargo test{options}"));
    manifest.add_command(Purpose::Build, format!("cargo build{options}"));
}
