//! `package.json`, and PHP's `composer.json`, which has the same shape.

use serde_json::Value;

use super::{EntryKind, File, Folder, Manifest, Purpose, first_capture, is_test_task};

/// The usual scripts, each after its purpose.
const SCRIPTS: [(Purpose, &str); 5] = [
    (Purpose::Test, "test"),
    (Purpose::Build, "build"),
    (Purpose::Lint, "lint"),
    (Purpose::Run, "dev"),
    (Purpose::Run, "start"),
];
/// Each lock file, with how its package manager runs a script.
const RUNNERS: [(&str, &str); 4] = [
    ("pnpm-lock.yaml", "pnpm"),
    ("yarn.lock", "yarn"),
    ("bun.lock", "bun run"),
    ("bun.lockb", "bun run"),
];
/// A test script with one of these waits for a person, or is the placeholder of `npm init`.
const NOT_A_TEST_RUN: [&str; 4] = ["--watch ", "--ui ", "--inspect", "no test specified"];
const OUTPUT_FOLDERS: [&str; 4] = ["dist/", "build/", "lib/", "out/"];
const BUNDLER_SETTINGS: [&str; 5] = [
    "rollup.config.js",
    "rollup.config.mjs",
    "rollup.config.ts",
    "tsup.config.ts",
    "tsdown.config.ts",
];

pub fn package(file: &File) -> Option<Manifest> {
    let json: Value = serde_json::from_str(file.text).ok()?;
    let runner = RUNNERS
        .into_iter()
        .find(|(lock_file, _)| file.folder.inherits(lock_file))
        .map_or("npm run", |(_, runner)| runner);
    let mut manifest = shared_fields(&json, "dependencies", runner);
    manifest.is_workspace = !json["workspaces"].is_null() || file.folder.has("pnpm-workspace.yaml");
    manifest.is_private = json["private"] == true;
    add_applications(&mut manifest, &json, file.folder);
    if !manifest.is_private {
        manifest.add_entry_point(EntryKind::Library, library_files(&json, file.folder));
    }
    add_installed_commands(&mut manifest, &json);
    Some(manifest)
}

pub fn composer(file: &File) -> Option<Manifest> {
    let json: Value = serde_json::from_str(file.text).ok()?;
    let mut manifest = shared_fields(&json, "require", "composer");
    if json["scripts"]["test"].is_null() {
        let mut settings = ["phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"].into_iter();
        if let Some(settings) = settings.find(|name| file.folder.has(name)) {
            manifest.add_test_from(settings, "vendor/bin/phpunit");
        }
    }
    manifest.add_entry_point(EntryKind::WebApp, vec!["public/index.php".to_owned()]);
    for path in json["bin"].as_array().into_iter().flatten() {
        if let Some(path) = path.as_str() {
            manifest.add_entry_point(EntryKind::Program, vec![path.to_owned()]);
        }
    }
    Some(manifest)
}

fn shared_fields(json: &Value, dependencies_key: &str, runner: &str) -> Manifest {
    let field = |key: &str| json[key].as_str().map(str::to_owned);
    let mut manifest = Manifest {
        name: field("name"),
        version: field("version"),
        description: field("description"),
        ..Manifest::default()
    };
    if let Some(dependencies) = json[dependencies_key].as_object() {
        manifest.dependencies = dependencies.keys().cloned().collect();
    }
    let Some(scripts) = json["scripts"].as_object() else {
        return manifest;
    };
    let test_scripts = scripts
        .keys()
        .filter(|name| *name != "test" && is_test_task(name))
        .map(|name| (Purpose::Test, name.as_str()));
    for (purpose, name) in SCRIPTS.into_iter().chain(test_scripts) {
        if let Some(script) = scripts.get(name)
            && (purpose != Purpose::Test || runs_tests(script))
        {
            manifest.add_command(purpose, format!("{runner} {name}"));
        }
    }
    // `bun run --filter web test:ui` waits for a person too, though its own text does not show it.
    manifest
        .commands
        .retain(|command| !command.line.ends_with(" test:ui"));
    manifest
}

fn runs_tests(script: &Value) -> bool {
    let line = format!("{} ", script.as_str().unwrap_or_default());
    !NOT_A_TEST_RUN.iter().any(|sign| line.contains(sign))
}

/// The module that the package's page loads, and the one that its `start` script runs.
fn add_applications(manifest: &mut Manifest, json: &Value, folder: &dyn Folder) {
    if let Some(page) = folder.text("index.html")
        && let Some(module) = first_capture(r#"<script[^>]*\ssrc="\.?/?(src/[^"]+)""#, &page)
    {
        manifest.add_entry_point(EntryKind::WebApp, vec![module]);
    }
    if let Some(start) = json["scripts"]["start"].as_str()
        && let Some(path) = first_capture(
            r"\b(?:node|nodemon|tsx|ts-node|bun) (?:-\S+ )*([\w./-]+)\s*$",
            start,
        )
    {
        manifest.add_entry_point(EntryKind::Program, source_files(&path));
    }
}

fn library_files(json: &Value, folder: &dyn Folder) -> Vec<String> {
    let mut files = vec!["src/index.ts".to_owned(), "src/index.js".to_owned()];
    let declared = main_export(&json["exports"]).or(json["main"].as_str());
    files.extend(source_files(declared.unwrap_or("index.js")));
    for settings in BUNDLER_SETTINGS.iter().filter_map(|name| folder.text(name)) {
        files.extend(first_capture(
            r#"\bindex['"]?\s*:\s*['"]([^'"]+)"#,
            &settings,
        ));
    }
    files
}

/// The file behind `import "package"`, through any nesting of conditions.
fn main_export(exports: &Value) -> Option<&str> {
    if let Some(path) = exports.as_str() {
        return Some(path);
    }
    [".", "import", "default", "require"]
        .iter()
        .find_map(|key| main_export(exports.get(key)?))
}

fn add_installed_commands(manifest: &mut Manifest, json: &Value) {
    if let Some(path) = json["bin"].as_str() {
        manifest.add_entry_point(EntryKind::Program, source_files(path));
    }
    for (name, path) in json["bin"].as_object().into_iter().flatten() {
        if let Some(path) = path.as_str() {
            manifest.add_entry_point(EntryKind::Command(name.clone()), source_files(path));
        }
    }
}

/// The files that `path` may be built from, and then itself: `src/cli.ts` for `dist/cli.js`.
fn source_files(path: &str) -> Vec<String> {
    let path = path.trim_start_matches("./");
    let stem = [".js", ".mjs", ".cjs"]
        .iter()
        .find_map(|extension| path.strip_suffix(extension))
        .unwrap_or(path);
    let mut files = Vec::new();
    if let Some(built) = OUTPUT_FOLDERS
        .iter()
        .find_map(|folder| stem.strip_prefix(folder))
    {
        files.extend(["ts", "tsx", "js"].map(|extension| format!("src/{built}.{extension}")));
    }
    files.extend([format!("{stem}.ts"), path.to_owned(), format!("{stem}.js")]);
    files
}
