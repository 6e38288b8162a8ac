//! `package.json`, and PHP's `composer.json`, which has the same shape.

use serde_json::Value;

use super::{HasFile, Manifest};

/// The usual scripts, each after its purpose.
const SCRIPTS: [(&str, &str); 5] = [
    ("Test", "test"),
    ("Build", "build"),
    ("Lint", "lint"),
    ("Run", "dev"),
    ("Run", "start"),
];
/// Each lock file, with how its package manager runs a script.
const RUNNERS: [(&str, &str); 3] = [
    ("pnpm-lock.yaml", "pnpm"),
    ("yarn.lock", "yarn"),
    ("bun.lock", "bun run"),
];

pub fn package(text: &str, has_file: HasFile) -> Option<Manifest> {
    let file: Value = serde_json::from_str(text).ok()?;
    let runner = RUNNERS
        .into_iter()
        .find(|(lock_file, _)| has_file(lock_file))
        .map_or("npm run", |(_, runner)| runner);
    let mut manifest = shared_fields(&file, "dependencies", runner);
    add_entry_points(&mut manifest, &file);
    Some(manifest)
}

pub fn composer(text: &str, has_file: HasFile) -> Option<Manifest> {
    let file: Value = serde_json::from_str(text).ok()?;
    let mut manifest = shared_fields(&file, "require", "composer");
    if has_file("phpunit.xml") || has_file("phpunit.xml.dist") {
        manifest.add_command("Test", "vendor/bin/phpunit");
    }
    Some(manifest)
}

fn shared_fields(file: &Value, dependencies_key: &str, runner: &str) -> Manifest {
    let field = |key: &str| file[key].as_str().map(str::to_owned);
    let mut manifest = Manifest {
        name: field("name"),
        version: field("version"),
        description: field("description"),
        ..Manifest::default()
    };
    if let Some(dependencies) = file[dependencies_key].as_object() {
        manifest.dependencies = dependencies.keys().cloned().collect();
    }
    for (purpose, script) in SCRIPTS {
        if !file["scripts"][script].is_null() {
            manifest.add_command(purpose, format!("{runner} {script}"));
        }
    }
    manifest
}

fn add_entry_points(manifest: &mut Manifest, file: &Value) {
    let main = file["main"].as_str().unwrap_or("index.js");
    let candidates = ["src/index.ts", "src/index.js", main, "index.ts"];
    manifest.add_entry_point("package", candidates.map(str::to_owned).to_vec());
    for (name, path) in file["bin"].as_object().into_iter().flatten() {
        if let Some(path) = path.as_str() {
            manifest.add_entry_point(format!("command {name}"), vec![path.to_owned()]);
        }
    }
}
