//! `pyproject.toml`, `setup.py` and `setup.cfg`, and the files that say how Python tests are run.

use toml::{Table, Value};

use super::{EntryKind, File, Folder, Manifest, Purpose, first_capture};
use crate::base::text::pattern;

/// A project with one of these uses pytest.
const PYTEST_FILES: [&str; 4] = [
    "pytest.ini",
    "conftest.py",
    "tests/conftest.py",
    "test/conftest.py",
];
/// A project uses pytest if one of these names it.
const SETTINGS_FILES: [&str; 8] = [
    "pyproject.toml",
    "setup.cfg",
    "setup.py",
    "tox.ini",
    "requirements.txt",
    "requirements-dev.txt",
    "requirements-test.txt",
    "test-requirements.txt",
];
/// The project's own test runners, each after its file.
const TEST_SCRIPTS: [(&str, &str); 4] = [
    ("tests/runtests.py", "python tests/runtests.py"),
    ("runtests.py", "python runtests.py"),
    ("manage.py", "python manage.py test"),
    ("tests/__main__.py", "python -m tests"),
];

pub fn pyproject(file: &File) -> Option<Manifest> {
    let table: Table = toml::from_str(file.text).ok()?;
    let tool = |name: &str| table.get("tool")?.get(name);
    let project = table.get("project").or(tool("poetry"));
    let mut manifest = project.map(read_project).unwrap_or_default();
    if let Some(app) = tool("fastapi").and_then(|settings| settings.get("entrypoint")?.as_str()) {
        manifest.add_entry_point(EntryKind::WebApp, module_files(app));
    }
    add_test_commands(&mut manifest, file.folder);
    if tool("ruff").is_some() {
        manifest.add_command(Purpose::Lint, "ruff check");
    }
    Some(manifest)
}

pub fn setup(file: &File) -> Option<Manifest> {
    let field = |key: &str| {
        let argument = format!(r#"(?m)(?:^|[ (]){key}\s*=\s*["']([^"'\n]+)["']"#);
        let ini_line = format!(r"(?m)^{key} = ([\w .,/()'+-]+)$");
        let is_ini = file.name.ends_with(".cfg");
        first_capture(if is_ini { &ini_line } else { &argument }, file.text)
    };
    let mut manifest = Manifest {
        name: field("name"),
        description: field("description"),
        ..Manifest::default()
    };
    add_package(&mut manifest);
    add_console_scripts(&mut manifest, file.text);
    add_test_commands(&mut manifest, file.folder);
    Some(manifest)
}

/// For a file that marks a Python project without describing a package.
pub fn tests_only(file: &File) -> Option<Manifest> {
    let mut manifest = Manifest::default();
    add_test_commands(&mut manifest, file.folder);
    Some(manifest)
}

/// Reads `[project]`, or Poetry's table of the same shape.
fn read_project(project: &Value) -> Manifest {
    let field = |key| Some(project.get(key)?.as_str()?.to_owned());
    let mut manifest = Manifest {
        name: field("name"),
        version: field("version"),
        description: field("description"),
        ..Manifest::default()
    };
    if let Some(Value::Array(requirements)) = project.get("dependencies") {
        let requirements = requirements.iter().filter_map(Value::as_str);
        manifest.dependencies = requirements.map(requirement_name).collect();
    }
    add_package(&mut manifest);
    if let Some(Value::Table(scripts)) = project.get("scripts") {
        for (name, target) in scripts {
            if let Some(target) = target.as_str() {
                manifest.add_entry_point(EntryKind::Command(name.clone()), module_files(target));
            }
        }
    }
    manifest
}

fn add_package(manifest: &mut Manifest) {
    if let Some(name) = &manifest.name {
        let module = name.to_lowercase().replace('-', "_");
        manifest.add_entry_point(EntryKind::Library, module_files(&module));
    }
}

/// Reads each `shop = shop.cli:main` after `console_scripts`, up to the end of its list.
fn add_console_scripts(manifest: &mut Manifest, text: &str) {
    let Some((_, rest)) = text.split_once("console_scripts") else {
        return;
    };
    // In the INI form, the heading is `[console_scripts]`.
    let rest = rest.trim_start_matches(']');
    let end = pattern(r"\]|\n\s*\n|\n\S|\n\s*[\w.]+ *=\n").find(rest);
    let scripts = &rest[..end.map_or(rest.len(), |end| end.start())];
    for captures in pattern(r"([\w.-]+) *= *([\w.]+):\w").captures_iter(scripts) {
        let (_, [name, module]) = captures.extract();
        manifest.add_entry_point(EntryKind::Command(name.to_owned()), module_files(module));
    }
}

/// `click` in `click>=8.1`.
fn requirement_name(requirement: &str) -> String {
    let is_in_name = |c: &char| c.is_alphanumeric() || "-_.".contains(*c);
    requirement.chars().take_while(is_in_name).collect()
}

/// The files that may hold `shop.cli`, or `shop.cli:main`.
fn module_files(target: &str) -> Vec<String> {
    let module = target.split(':').next().unwrap_or_default();
    let path = module.replace('.', "/");
    ["", "src/", "lib/"]
        .iter()
        .flat_map(|top| {
            [
                format!("{top}{path}/__init__.py"),
                format!("{top}{path}.py"),
            ]
        })
        .collect()
}

fn add_test_commands(manifest: &mut Manifest, folder: &dyn Folder) {
    if let Some(source) = sign_of_pytest(folder) {
        manifest.add_test_from(source, "pytest");
    } else if let Some((script, line)) = TEST_SCRIPTS.iter().find(|(path, _)| folder.has(path)) {
        manifest.add_test_from(script, line);
    } else if let Some(workflow) = folder.workflow_with("pytest") {
        manifest.add_test_from(&workflow, "pytest");
    }
    // Some keep a `tox.ini` only for a linter's settings.
    if folder.mentions("tox.ini", "[testenv") {
        manifest.add_test_from("tox.ini", "tox");
    } else if folder.mentions("pyproject.toml", "[tool.tox") {
        manifest.add_test_from("pyproject.toml", "tox");
    }
    if folder.mentions("noxfile.py", "test") {
        manifest.add_test_from("noxfile.py", "nox");
    }
    if manifest.commands.is_empty() && folder.has("tests/__init__.py") {
        manifest.add_test_from("tests/__init__.py", "python -m unittest");
    }
}

/// The file which shows that the project uses pytest.
fn sign_of_pytest(folder: &dyn Folder) -> Option<&'static str> {
    let names_pytest = |path: &&str| folder.mentions(path, "pytest");
    let settings = SETTINGS_FILES.into_iter().find(names_pytest);
    settings.or_else(|| PYTEST_FILES.into_iter().find(|path| folder.has(path)))
}
