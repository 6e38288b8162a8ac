//! `package.json`, and PHP's `composer.json`, which has the same shape.

use serde_json::Value;

use super::{Beside, Manifest};

fn common(file: &Value, dependencies: &str, runner: &str) -> Manifest {
    let field = |key: &str| file[key].as_str().map(str::to_owned);
    let dependencies = file[dependencies]
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, _)| name.clone())
        .collect();
    let manifest = Manifest {
        name: field("name"),
        version: field("version"),
        description: field("description"),
        dependencies,
        ..Manifest::default()
    };
    let scripts = [
        ("Test", "test"),
        ("Build", "build"),
        ("Lint", "lint"),
        ("Run", "dev"),
        ("Run", "start"),
    ]
    .into_iter();
    scripts
        .filter(|(_, script)| !file["scripts"][script].is_null())
        .fold(manifest, |it, (purpose, script)| {
            it.with(purpose, format!("{runner} {script}"))
        })
}

pub fn read(text: &str, beside: Beside) -> Option<Manifest> {
    let file: Value = serde_json::from_str(text).ok()?;
    let runners = [
        ("pnpm-lock.yaml", "pnpm"),
        ("yarn.lock", "yarn"),
        ("bun.lock", "bun run"),
    ];
    let mut manifest = common(
        &file,
        "dependencies",
        runners
            .into_iter()
            .find(|(lock, _)| beside(lock))
            .map_or("npm run", |(_, runner)| runner),
    );
    let mains = [
        "src/index.ts",
        "src/index.js",
        file["main"].as_str().unwrap_or("index.js"),
        "index.ts",
    ];
    manifest
        .entries
        .push(("package".to_owned(), mains.map(str::to_owned).to_vec()));
    for (name, path) in file["bin"].as_object().into_iter().flatten() {
        manifest.entries.push((
            format!("command {name}"),
            path.as_str().map(str::to_owned).into_iter().collect(),
        ));
    }
    Some(manifest)
}

pub fn composer(text: &str, beside: Beside) -> Option<Manifest> {
    let manifest = common(&serde_json::from_str(text).ok()?, "require", "composer");
    Some(if beside("phpunit.xml") || beside("phpunit.xml.dist") {
        manifest.with("Test", "vendor/bin/phpunit")
    } else {
        manifest
    })
}
