//! `Cargo.toml`.

use toml::{Table, Value};

use super::{Beside, Manifest};

pub fn read(text: &str, _: Beside) -> Option<Manifest> {
    let file: Table = toml::from_str(text).ok()?;
    let field = |key| Some(file.get("package")?.get(key)?.as_str()?.to_owned());
    let path = |table: Option<&Value>, usual: &str| {
        vec![
            table
                .and_then(|it| it.get("path")?.as_str())
                .unwrap_or(usual)
                .to_owned(),
        ]
    };
    let mut entries = vec![
        ("library".to_owned(), path(file.get("lib"), "src/lib.rs")),
        ("program".to_owned(), path(None, "src/main.rs")),
    ];
    entries.extend(
        file.get("bin")
            .and_then(Value::as_array)
            .into_iter()
            .flatten()
            .map(|bin| ("program".to_owned(), path(Some(bin), "src/main.rs"))),
    );
    let dependencies = file
        .get("dependencies")
        .and_then(Value::as_table)
        .into_iter()
        .flatten()
        .map(|(name, _)| name.clone())
        .collect();
    let features = if file
        .get("features")
        .is_some_and(|it| it.get("full").is_some())
    {
        " --features full"
    } else {
        ""
    };
    let manifest = Manifest {
        name: field("name"),
        version: field("version"),
        description: field("description"),
        entries,
        dependencies,
        ..Manifest::default()
    };
    Some(
        manifest
            .with("Test", format!("cargo test{features}"))
            .with("Build", format!("cargo build{features}")),
    )
}
