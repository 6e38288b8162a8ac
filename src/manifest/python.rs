//! `pyproject.toml`, `setup.py` and `setup.cfg`.

use toml::{Table, Value};

use super::{HasFile, Manifest, first_capture};

const PYTEST_FILES: [&str; 3] = ["pytest.ini", "conftest.py", "tests/conftest.py"];
/// The other ways to run tests, each after the file that shows it.
const TEST_RUNNERS: [(&str, &str); 4] = [
    ("tests/runtests.py", "python tests/runtests.py"),
    ("manage.py", "python manage.py test"),
    ("tox.ini", "tox"),
    ("tests/__init__.py", "python -m unittest"),
];

pub fn pyproject(text: &str, has_file: HasFile) -> Option<Manifest> {
    let file: Table = toml::from_str(text).ok()?;
    let project = file
        .get("project")
        .or_else(|| file.get("tool")?.get("poetry"));
    let mut manifest = project.map(read_project).unwrap_or_default();
    add_test_command(&mut manifest, text, has_file);
    if text.contains("[tool.ruff") {
        manifest.add_command("Lint", "ruff check");
    }
    Some(manifest)
}

pub fn setup(text: &str, has_file: HasFile) -> Option<Manifest> {
    let field = |key: &str| {
        let argument = format!(r#"(?m)(?:^|[ (]){key}\s*=\s*["']([^"'\n]+)["']"#);
        let ini_line = format!(r"(?m)^{key} = ([\w .,-]+)$");
        first_capture(&argument, text).or_else(|| first_capture(&ini_line, text))
    };
    let mut manifest = Manifest {
        name: field("name"),
        description: field("description"),
        ..Manifest::default()
    };
    add_test_command(&mut manifest, text, has_file);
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
    if let Some(name) = &manifest.name {
        let module = name.to_lowercase().replace('-', "_");
        manifest.add_entry_point("package", module_files(&module));
    }
    if let Some(Value::Table(scripts)) = project.get("scripts") {
        for (name, target) in scripts {
            if let Some(target) = target.as_str() {
                manifest.add_entry_point(format!("command {name}"), module_files(target));
            }
        }
    }
    manifest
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
    vec![
        format!("{path}.py"),
        format!("{path}/__init__.py"),
        format!("src/{path}.py"),
        format!("src/{path}/__init__.py"),
    ]
}

fn add_test_command(manifest: &mut Manifest, text: &str, has_file: HasFile) {
    if text.contains("pytest") || PYTEST_FILES.into_iter().any(has_file) {
        manifest.add_command("Test", "pytest");
    } else if let Some((_, line)) = TEST_RUNNERS.into_iter().find(|(file, _)| has_file(file)) {
        manifest.add_command("Test", line);
    }
}
